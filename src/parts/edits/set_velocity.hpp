// LAMMPS's velocity set: the components that are given replace those of its atoms, or add to them.
#pragma once

#include "parts/edit.hpp"

namespace comd::edits {

class SetVelocity : public PartOf<SetVelocity, Edit> {
 public:
  static constexpr const char* key = "set_velocity";

  Triple<MaybeSchedule> velocity;  // Å/fs
  bool adds = false;

  Fields parameters() override { return {{"velocity", &velocity}, {"adds", &adds}}; }
  void check(const Premises& premises) const override {
    require(!premises.settings.minimize, "a minimisation leaves the atoms at rest: run(0) first");
  }

  Turnover act(Meter& meter) override {
    const auto change = [velocity = velocity, adds = adds](AtomState& atom) {
      for (int axis = 0; axis < 3; ++axis) {
        if (velocity[axis])
          atom.velocity[axis] = velocity[axis]->at(0) + (adds ? atom.velocity[axis] : 0);
      }
      atom.velocity = freePart(atom.velocity, atom.held);
    };
    return {.removed = idsOf(meter, atoms), .bringBack = change};
  }
};

}  // namespace comd::edits
