#include "cli/screen/trial.hpp"

#include <algorithm>

namespace comd {

double medianOf(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace comd
