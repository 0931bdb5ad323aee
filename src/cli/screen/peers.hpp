// The rates of ranks or teams that should be equally fast.
#pragma once

#include <optional>
#include <vector>

namespace comd {

struct Peers {
  /// Without a `given` fraction, that below which one is slow follows the scatter of the rates.
  Peers(const std::vector<double>& rates, std::optional<double> given);

  int ranks;
  double median, least, most;  // atoms/µs
  double slowBelow;            // as a fraction of the median
};

}  // namespace comd
