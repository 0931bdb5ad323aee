// LAMMPS's group/group: the force on its atoms from the pairs that they have with some others, in
// eV/Å. Its self-check is Newton's third law, which the pairs' exact sums keep to the last bit.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class ForceBetween : public PartOf<ForceBetween, NumberCompute> {
 public:
  static constexpr const char* key = "force_between";

  Selection others;

  Fields parameters() override { return {{"others", &others}}; }
  void check(const Premises& premises) const override {
    requireVisible(premises.cutoff, atoms & others, premises);
  }
  Names columns(Others /*others*/) const override { return vectorColumns; }

  std::vector<double> sums(Meter& meter) const override {
    const Vec3 action = forceOn(atoms, others, meter);
    if (action + forceOn(others, atoms, meter) != Vec3{})
      fail("the forces of the two sides on each other are not opposite");
    return {action.x, action.y, action.z};
  }

 private:
  static Vec3 forceOn(const Selection& takers, const Selection& givers, Meter& meter) {
    meter.gauges.tabulateForces(meter.selecting(takers).add(givers));
    Vec3 force;
    for (int axis = 0; axis < 3; ++axis) force[axis] = meter.summarize(takers, axis).total.value();
    return force;
  }
};

}  // namespace comd::computes
