// LAMMPS's press/berendsen: after each step, an edge is stretched by the cube root of
// 1 − dt/damping·(target − P)/modulus.
#pragma once

#include "parts/load.hpp"
#include "physics/elementary.hpp"

namespace comd::fixes {

class PressureBerendsen : public PartOf<PressureBerendsen, Fix> {
 public:
  static constexpr const char* key = "pressure_berendsen";

  Load load;
  double damping = 1000;  // fs
  double modulus = 100;   // GPa
  Thermometer thermometer;

  Fields parameters() override {
    return Fields{{"damping", &damping}, {"modulus", &modulus}} + load.fields() +
           thermometer.fields();
  }
  Role role() const override {
    return {.reshapes = load.yields(), .reads = load.reads(), .isIsotropic = load.isIsotropic()};
  }
  void check(const Premises& premises) const override {
    require(load.isGiven() && load.yields().tilt == Axes{},
            "it needs a pressure along some edges, and cannot tilt the box");
    require(damping > 0 && modulus > 0, "its damping and its modulus must be above 0");
    require(atoms.hasAll(), "it takes all atoms along");
    load.check(premises.box);
    thermometer.check();
  }

  void endStep(Step& step) override {
    const Triangle excess =
        load.pressureOf(load.read(step, thermometer), step.outline.volume()) - load.target(step);
    Triangle cell = step.outline.cell;
    for (int axis = 0; axis < 3; ++axis) {
      if (!load.pressure[axis]) continue;
      const double cubed =
          1 + step.timeStep / damping * excess[axis] * units::gigapascals / modulus;
      if (!(cubed > 0.5)) fail("the box would collapse in one step: raise its modulus or damping");
      cell[axis] *= exponential(logarithm(cubed) / 3);
    }
    step.outline = step.outline.resized(cell);
  }
};

}  // namespace comd::fixes
