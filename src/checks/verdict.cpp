#include "checks/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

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
  const double energy = (now.potential + now.kinetic - now.heat) / atoms;
  if (!start_) start_ = energy;
  highestKinetic_ = std::max(highestKinetic_, now.kinetic / atoms);
  pastTable_ = now.pastTable;
  const double drift = std::abs(energy - *start_);
  if (drift > blowUp.at(highestKinetic_)) {
    throw CheckFailure(now.step,
                       fmt::format("the run has blown up, with its energy off by {:.3g} eV/atom: "
                                   "use a smaller time step (-D)",
                                   drift));
  }
  if (drift > worstDrift_) {
    worstDrift_ = drift;
    worstStep_ = now.step;
  }
}

void EnergyWatch::judge(Verdict& verdict) const {
  if (worstDrift_ > warning.at(highestKinetic_)) {
    verdict.warn(
        fmt::format("step {}: the energy had drifted by {:.2g} eV/atom, more than {:.2g}: "
                    "try a smaller time step (-D)",
                    worstStep_, worstDrift_, warning.at(highestKinetic_)));
  }
  if (pastTable_) {
    verdict.warn(
        "a density lay past the end of the potential's table, where F was continued in a straight "
        "line");
  }
}

}  // namespace comd
