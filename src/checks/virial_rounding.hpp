// The force pass, the stress pass and the host each round a pair's virial in their own way.
#pragma once

#include <cmath>
#include <limits>

#include "physics/exact_sums.hpp"
#include "settings/choices.hpp"

namespace comd {

/// How far apart, in eV, two of them can be after so many `pairs` that add up to `virial`.
inline double virialRounding(Precision precision, bool wide, std::uint64_t pairs, double virial) {
  const auto boundIn = [&]<class Real>(const Ranges<Real>& ranges) {
    // Half a step for the virial, and for each of the stress's three terms in the trace.
    const double steps =
        FixedPoint<Real>(ranges.virial()).step() + 3 * FixedPoint<Real>(ranges.stress()).step();
    return static_cast<double>(pairs) * steps / 2 +
           16 * std::numeric_limits<Real>::epsilon() * std::abs(virial);
  };
  return precision == Precision::mixed ? boundIn(Ranges<float>{wide})
                                       : boundIn(Ranges<double>{wide});
}

}  // namespace comd
