// LAMMPS's com: of the unwrapped places, in Å.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class CenterOfMass : public PartOf<CenterOfMass, NumberCompute> {
 public:
  static constexpr const char* key = "center_of_mass";

  Role role() const override { return {.unwraps = true}; }
  Names columns(Others /*others*/) const override { return vectorColumns; }
  std::vector<double> sums(Meter& meter) const override {
    const Vec3 center = centerOfMass(meter, atoms);
    return {center.x, center.y, center.z};
  }
};

}  // namespace comd::computes
