#include "checks/energy_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace comd {
namespace {

struct DriftBound {
  double floor;  // eV per atom
  double share;  // of the kinetic energy

  double at(double kinetic) const { return std::max(floor, share * kinetic); }
};

constexpr DriftBound warning{2e-4, 0.01};
constexpr DriftBound blowUp{0.05, 0.25};

}  // namespace

void EnergyWatch::observe(const Measurement& now) {
  const auto atoms = static_cast<double>(now.atoms);
  const double energy = (now.potential + now.kinetic - now.heat - now.work) / atoms;
  if (!start_) {
    start_ = energy;
    outsideAtStart_ = energyOutsideForces_();
  }
  if (std::exchange(isRebasing_, false)) start_ = energy - lastDrift_;
  lastDrift_ = energy - *start_;
  highestKinetic_ = std::max({highestKinetic_, now.kinetic / atoms, std::abs(now.work) / atoms});
  const double drift = std::abs(energy - *start_);
  const bool blownUp = drift > blowUp.at(highestKinetic_);
  if (blownUp || drift > std::max(warning.at(highestKinetic_), 2 * explainedDrift_))
    findCause(energy - *start_);
  if (blownUp) {
    throw CheckFailure(
        now.step,
        fmt::format("the run has blown up, with its energy off by {:.3g} eV/atom: {}", drift,
                    advice("use")),
        {}, dueToInterpolation_ ? Fault::none : Fault::jumped);
  }
  if (drift > worstDrift_) {
    worstDrift_ = drift;
    worstStep_ = now.step;
  }
}

void EnergyWatch::findCause(double drift) {
  explainedDrift_ = std::abs(drift);
  dueToInterpolation_ = (energyOutsideForces_() - outsideAtStart_) / drift > 0.5;
}

std::string EnergyWatch::advice(const char* verb) const {
  if (!dueToInterpolation_) {
    return fmt::format(
        "{} a smaller time step (-D){}", verb,
        jumpsAtCutoff ? ", or add shift to the pair terms whose energy jumps at the cutoff" : "");
  }
  return "at these densities CoMD's interpolation of the embedding table gives forces that are not "
         "the energy's gradient, whatever the time step: use --convention lammps";
}

void EnergyWatch::judge(Verdict& verdict) const {
  if (worstDrift_ > warning.at(highestKinetic_)) {
    verdict.warn(
        fmt::format("step {}: the energy had drifted by {:.2g} eV/atom, more than {:.2g}: {}",
                    worstStep_, worstDrift_, warning.at(highestKinetic_), advice("try")));
  }
}

}  // namespace comd
