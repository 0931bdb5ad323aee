#include "cli/screen/trial.hpp"

#include <algorithm>

namespace comd {

double medianOf(std::vector<double> values) { return quantileOf(std::move(values), 0.5); }

double quantileOf(std::vector<double> values, double share) {
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace comd
