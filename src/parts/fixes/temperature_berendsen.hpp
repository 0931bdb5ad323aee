// LAMMPS's temp/berendsen: the temperature relaxes to its target, dT/dt = (target − T)/damping
// (Berendsen and others, 1984). It is steady, but its fluctuations are not the canonical ones.
#pragma once

#include "parts/rescaler.hpp"

namespace comd::fixes {

class TemperatureBerendsen : public PartOf<TemperatureBerendsen, Rescaler> {
 public:
  static constexpr const char* key = "temperature_berendsen";

  double damping = 100;  // fs

  Fields parameters() override { return Rescaler::parameters() + Fields{{"damping", &damping}}; }
  void check(const Premises& premises) const override {
    Rescaler::check(premises);
    require(damping >= premises.settings.timeStep, "its damping must be a time step or longer");
  }

 private:
  double growth(const Step& step, const Warmth& now, double wanted) const override {
    return 1 + step.timeStep / damping * (wanted / now.kinetic - 1);
  }
};

}  // namespace comd::fixes
