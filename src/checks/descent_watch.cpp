#include "checks/descent_watch.hpp"

#include <fmt/core.h>

namespace comd {

void DescentWatch::observe(const Measurement& now, const Descent& descent) {
  const double pressure = setup_.settings.load().value_or(PressureControl{}).pressure;
  const double enthalpy =
      (now.potential + now.outsideEnergy + pressure / units::gigapascals * now.box.volume()) /
      static_cast<double>(now.atoms);
  if (enthalpy > ceiling_) {
    throw CheckFailure(now.step,
                       fmt::format("the {} has risen by {:.3g} eV/atom in a minimisation",
                                   pressure != 0 ? "enthalpy" : "energy", enthalpy - ceiling_));
  }
  ceiling_ = enthalpy + 100 * energyNoise(setup_.settings, descent.wide);
}

void DescentWatch::judge(const Descent& descent, Verdict& verdict) const {
  if (descent.status == Descent::Status::converged) return;
  std::string reason =
      fmt::format("the minimisation has not converged: the largest force is {:.3g} eV/Angstrom",
                  descent.largestForce);
  if (setup_.settings.load())
    reason += fmt::format(", and the stress is {:.3g} GPa from its target", descent.largestStress);
  if (descent.status == Descent::Status::descending) {
    reason += "; allow more iterations (-N)";
  } else {
    reason += "; it has stopped making progress";
    if (setup_.settings.precision == Precision::mixed)
      reason += "; mixed precision rounds the forces: use --precision double";
  }
  if (setup_.settings.interpolatesAsComd()) {
    reason +=
        "; CoMD's interpolation gives forces that are not quite the energy's gradient, which "
        "limits a minimisation: use --convention lammps";
  }
  verdict.warn(reason);
}

}  // namespace comd
