// Many listed pairs need no table: those in the skin and, in the density pass, those past the end
// of the densities, which are only counted. So each list is kept in shells:
//
//   | within the densities' range | within the cutoff | in the skin |
//   0                           near                inside         all
//
// The search sorts the pairs. As the atoms move, a pass first tests the shells that it would leave
// out, and moves inwards any pair that has come too close. The force pass of an unmeasured step
// skips this test, since the density pass has just made it on the same positions. No pair is moved
// outwards, so every pass still compares the pairs that it takes with the cutoff, and counts them.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "physics/potential.hpp"

namespace comd::openmp {

/// Where the shells of one list end.
struct ShellEnds {
  std::uint16_t near, inside, all;
};

/// A pair potential has no density pass to keep shells, so all of its list counts as inside.
template <class Potential>
inline constexpr bool hasShells = hasEarlierPass<Potential>;
/// In float, the densities are too cheap to be worth a shell.
template <class Potential>
inline constexpr bool hasNearShell = (hasShells<Potential> && isDouble<typename Potential::Real>);

/// The r² beyond which a pair adds nothing to a density.
template <class Potential>
COMD_INLINE double densityRangeSquared(const Potential& potential) {
  const auto& table = potential.tables.values;
  if (table.densityIntervals == table.intervals) return potential.cutoffSquared;
  // This is a whole interval into the zeros, which is more than rounding can take back.
  const double range = table.densityIntervals / potential.tables.inverseStep;
  return lesser(range * range, potential.cutoffSquared);
}

/// The shells that the search sorts into, from the innermost. The last ends at the search radius.
struct ShellRadii {
  int count = 0;
  std::array<float, 3> squared{};

  template <class Potential>
  ShellRadii(const Potential& potential, float searchRadius) {
    const auto add = [&](float radius) { squared[count++] = radius * radius; };
    const float cutoff = std::sqrt(potential.cutoffSquared);
    const float skin = searchRadius - cutoff;
    if constexpr (hasNearShell<Potential>) {
      const float range = std::sqrt(densityRangeSquared(potential));
      if (skin > 0 && range + skin < cutoff) add(range);
    }
    if (hasShells<Potential> && skin > 0) add(cutoff);
    add(searchRadius);
  }
};

}  // namespace comd::openmp
