// Where a minimisation stands between two iterations. engine/minimizer.hpp carries it out.
#pragma once

#include <cstdint>

#include "settings/settings.hpp"
#include "support/triangle.hpp"

namespace comd {

struct Descent {
  enum class Status { descending, converged, stalled };

  Status status = Status::descending;
  std::int64_t evaluations = 0;  // of the forces, so far
  bool wide = true;              // the sums are, until no atoms are close (see Ranges)
  std::int64_t wideUntil = 0;    // the step at which the usual sums are next tried
  double largestForce = 0;       // eV/Å
  double forceSquared = 0;       // of all coordinates, (eV/Å)²
  double largestStress = 0;      // GPa away from the target

  // The search direction. The atoms' part of it is their column `direction`.
  Triangle cellDirection;
  double longestDirection = 0;  // of any atom, eV/Å
  double slope = 0;             // force · direction, (eV/Å)²
  double stride = 0.05;         // along the last one, Å²/eV
  int setbacks = 0;             // line searches in a row that found no minimum
  // For telling when rounding or a rough potential keeps the forces from falling any further.
  double lowestEnergy = 0, leastForceSquared = 0;
  int idleIterations = 0;

  double loadWork = 0;  // eV, done against the part of a load that is not hydrostatic

  /// See engine/fire.hpp.
  struct Fire {
    double timeStep = 0.1, mixing = 0.25;
    double scale = 0, directionSquared = 0;
    int downhill = 0;  // iterations in a row
  } fire;
};

/// How far the energy may seem to rise on the way down, in eV per atom. Mixed precision rounds it,
/// and with CoMD's interpolation the force is not quite its gradient.
inline double energyNoise(const Settings& settings, bool wide) {
  if (settings.precision == Precision::mixed) return wide ? 1e-3 : 1e-5;
  return settings.interpolatesAsComd() ? 1e-5 : wide ? 1e-7 : 1e-8;
}

}  // namespace comd
