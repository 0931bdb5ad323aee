// LAMMPS's heat: every so many steps it adds energy at a given rate, or takes it out, by scaling
// the velocities about their centre of mass.
#pragma once

#include "parts/fix.hpp"
#include "parts/thermometer.hpp"

namespace comd::fixes {

class Heat : public PartOf<Heat, Fix> {
 public:
  static constexpr const char* key = "heat";

  Schedule power;  // eV/fs
  std::int64_t every = 1;

  Fields parameters() override { return {{"power", &power}, {"every", &every}}; }
  Role role() const override { return {.changesVelocities = true, .isIsotropic = true}; }
  void check(const Premises& /*premises*/) const override {
    require(every >= 1, "every must be 1 or more");
  }

  void endStep(Step& step) override {
    if (step.number % every != 0) return;
    const Thermometer thermometer{.withoutFlow = true};
    const Warmth now = thermometer.read(step, atoms);
    const double heat = step(power) * static_cast<double>(every) * step.timeStep;
    if (heat == 0 || (now.kinetic == 0 && countOf(step, atoms) == 0)) return;
    if (!(now.kinetic > 0)) fail("it scales the velocities, and its atoms have no heat");
    if (now.kinetic + heat < 0) fail("it would take more kinetic energy than its atoms have");
    step.apply(thermometer.scale(std::sqrt(1 + heat / now.kinetic), now.flow));
  }
};

}  // namespace comd::fixes
