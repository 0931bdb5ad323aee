// LAMMPS's temp/rescale: every so many steps, a temperature that is further from the target than a
// window is taken a fraction of the way there.
#pragma once

#include "parts/rescaler.hpp"

namespace comd::fixes {

class TemperatureRescale : public PartOf<TemperatureRescale, Rescaler> {
 public:
  static constexpr const char* key = "temperature_rescale";

  std::int64_t every = 1;
  double window = 0;  // K
  double fraction = 1;

  Fields parameters() override {
    return Rescaler::parameters() +
           Fields{{"every", &every}, {"window", &window}, {"fraction", &fraction}};
  }
  void check(const Premises& premises) const override {
    Rescaler::check(premises);
    require(every >= 1 && window >= 0, "every must be 1 or more, and its window not negative");
    require(fraction > 0 && fraction <= 1, "its fraction must be above 0 and at most 1");
  }

 private:
  bool actsAt(const Step& step) const override { return step.number % every == 0; }
  double growth(const Step& step, const Warmth& now, double wanted) const override {
    if (std::abs(now.temperature(step.settings) - step(temperature)) <= window) return 1;
    return 1 + fraction * (wanted / now.kinetic - 1);
  }
};

}  // namespace comd::fixes
