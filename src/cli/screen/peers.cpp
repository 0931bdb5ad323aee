#include "cli/screen/peers.hpp"

#include <algorithm>
#include <cmath>

#include "cli/screen/trial.hpp"

namespace comd {

Peers::Peers(const std::vector<double>& rates, std::optional<double> given)
    : ranks(static_cast<int>(rates.size())),
      median(medianOf(rates)),
      least(std::ranges::min(rates)),
      most(std::ranges::max(rates)) {
  constexpr double usual = 0.8;
  constexpr double outlier = 3.5 * 1.4826;  // median deviations: 3.5 sigma of a normal distribution
  // Negated, for the lower median: of two ranks, the slower must not set the scatter.
  std::vector<double> deviations;
  deviations.reserve(rates.size());
  for (const double rate : rates) deviations.push_back(-std::abs(std::log(rate / median)));
  slowBelow = given.value_or(std::min(usual, std::exp(outlier * medianOf(deviations))));
}

}  // namespace comd
