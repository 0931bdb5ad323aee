// FIRE (Bitzek and others, 2006; with the choices of Guénolé and others, 2020): the coordinates
// roll downhill with unit masses, their velocity is steered towards the force, and they stop when
// they begin to climb. That velocity is `scale` times the search direction, so an iteration is one
// slide and one turn of minimizer.hpp.
#pragma once

#include <algorithm>
#include <cmath>

#include "physics/descent.hpp"

namespace comd {

/// Returns the share of the old direction that the new one keeps beside the force, and sets the
/// next stride. `along` is the force times that direction, and `squared` the force times itself.
inline double steerFire(Descent& descent, bool stops, double along, double squared) {
  constexpr int patience = 20;  // iterations downhill before it speeds up
  constexpr double longestStep = 1;
  Descent::Fire& fire = descent.fire;
  if (stops) {
    fire = {.timeStep = fire.timeStep / 2};
  } else if (++fire.downhill > patience) {
    fire.timeStep = std::min(1.1 * fire.timeStep, longestStep);
    fire.mixing *= 0.99;
  }
  const double dt = fire.timeStep, old = fire.scale;
  const double speed =
      std::sqrt(old * old * fire.directionSquared + 2 * dt * old * along + dt * dt * squared);
  fire.scale = squared > 0 ? (1 - fire.mixing) * dt + fire.mixing * speed / std::sqrt(squared) : dt;
  const double share = (1 - fire.mixing) * old / fire.scale;
  fire.directionSquared = squared + share * (2 * along + share * fire.directionSquared);
  descent.stride = dt * fire.scale;
  return share;
}

}  // namespace comd
