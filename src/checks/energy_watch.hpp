// Follows the total energy, less what the thermostat and the box have added. Verlet's error grows
// with the motion, so the bounds are shares of the highest kinetic energy or work so far, with a
// floor.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "checks/tallies.hpp"
#include "checks/verdict.hpp"

namespace comd {

class EnergyWatch {
 public:
  /// `energyOutsideForces` estimates, in eV per atom and up to a constant, the part of the energy
  /// that the interpolation keeps from the forces. No time step can mend a drift that is due to it.
  explicit EnergyWatch(std::function<double()> energyOutsideForces)
      : energyOutsideForces_(std::move(energyOutsideForces)) {}

  /// Throws CheckFailure on a blow-up. All ranks call it together.
  void observe(const Measurement& now);
  /// After atoms have come or gone: the drift goes on from what it was at the last call.
  void rebase() { isRebasing_ = true; }
  /// Adds the warnings, if any.
  void judge(Verdict& verdict) const;

  bool jumpsAtCutoff = false;  // a pair term does, which is another cause of drift

 private:
  void findCause(double drift);
  std::string advice(const char* verb) const;

  std::function<double()> energyOutsideForces_;
  std::optional<double> start_;  // these are in eV per atom
  double lastDrift_ = 0;
  bool isRebasing_ = false;
  double outsideAtStart_ = 0;
  double highestKinetic_ = 0;
  double worstDrift_ = 0;
  double explainedDrift_ = 0;  // the largest whose cause was sought
  bool dueToInterpolation_ = false;
  std::int64_t worstStep_ = 0;
};

}  // namespace comd
