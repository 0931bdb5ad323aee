// The pairs whose terms are sure to be in range, so that a kernel need not check each one.
#pragma once

#include "physics/potential.hpp"

namespace comd {

struct SafeZone {
  /// In double precision, no term of any pass reaches so many steps of its grid: a sixteenth of its
  /// range.
  static constexpr std::uint64_t mostSteps = 1ULL << 47;

  double closest = 0;     // Å
  double largestTag = 0;  // |F'| of either atom
};

/// The zone starts at `closest`, or further out if the potential is too steep there.
SafeZone findSafeZone(const Potential& potential, Precision precision, double closest);

}  // namespace comd
