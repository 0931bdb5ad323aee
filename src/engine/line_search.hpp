// Finds where the slope along a direction vanishes. Near a minimum the energy is lost in its
// rounding long before the forces are, so the energy serves only to tell a hill from a valley.
#pragma once

#include <algorithm>
#include <cmath>

namespace comd {

struct LinePoint {
  double place = 0;
  double energy = 0;
  double slope = 0;  // downhill is positive
};

struct LineEnd {
  double place;
  bool found;  // else it is the lowest point that was seen
};

/// `visit(place)` goes there and returns that point; the search ends at the last place visited. It
/// goes no further than `limit`, and takes energies within `noise` for equal.
template <class Visit>
LineEnd searchLine(const LinePoint& start, double guess, double limit, double noise,
                   const Visit& visit) {
  constexpr int mostTrials = 12;
  constexpr double flat = 0.1;  // of the first slope
  LinePoint near = start, far{.place = HUGE_VAL};
  double place = std::min(guess, limit);
  for (int trial = 0; trial < mostTrials; ++trial) {
    const LinePoint here = visit(place);
    const bool lower = here.energy <= start.energy + noise;
    const bool falls = lower && here.slope > 0;
    if (lower && (std::abs(here.slope) <= flat * start.slope || (falls && place == limit)))
      return {place, true};
    const LinePoint behind = near;
    (falls ? near : far) = here;
    const auto secant = [](const LinePoint& a, const LinePoint& b) {
      return (b.place - a.place) * a.slope / (a.slope - b.slope);
    };
    if (far.place == HUGE_VAL) {
      const double zero = here.slope < behind.slope ? behind.place + secant(behind, here) : limit;
      place = std::min({zero, 10 * place, limit});
    } else {
      const double width = far.place - near.place;
      const double margin = (trial < 2 ? 0.01 : 0.2) * width;
      place = near.place +
              (far.slope < 0 ? std::clamp(secant(near, far), margin, width - margin) : width / 3);
    }
  }
  visit(near.place);
  return {near.place, false};
}

}  // namespace comd
