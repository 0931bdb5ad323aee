// LAMMPS's temp, temp/partial, temp/com and temp/region, in K.
#pragma once

#include "parts/compute.hpp"
#include "parts/thermometer.hpp"

namespace comd::computes {

class Temperature : public PartOf<Temperature, NumberCompute> {
 public:
  static constexpr const char* key = "temperature";

  Thermometer thermometer;

  Fields parameters() override { return thermometer.fields(); }
  Role role() const override { return {.isIsotropic = thermometer.isIsotropic()}; }
  void check(const Premises& /*premises*/) const override { thermometer.check(); }
  std::vector<double> sums(Meter& meter) const override {
    return {thermometer.read(meter, atoms).temperature(meter.settings)};
  }
};

}  // namespace comd::computes
