// LAMMPS's temp/csvr: stochastic velocity rescaling, as in methods/csvr.hpp, for any atoms.
#pragma once

#include "parts/rescaler.hpp"
#include "physics/random.hpp"

namespace comd::fixes {

class TemperatureCsvr : public PartOf<TemperatureCsvr, Rescaler> {
 public:
  static constexpr const char* key = "temperature_csvr";

  double damping = 100;  // fs
  std::int64_t seed = 0;

  Fields parameters() override {
    return Rescaler::parameters() + Fields{{"damping", &damping}, {"seed", &seed}};
  }
  void check(const Premises& premises) const override {
    Rescaler::check(premises);
    require(damping > 0, "its damping must be above 0");
  }

 private:
  double growth(const Step& step, const Warmth& now, double /*wanted*/) const override {
    StepStream stream(StepStream::thermostat, step.number,
                      extendHash(noiseKey(step.settings), seed));
    return canonicalGrowth(stream, step.timeStep / damping, boltzmannOf(step.settings),
                           step(temperature), now.kinetic, now.degrees);
  }
};

}  // namespace comd::fixes
