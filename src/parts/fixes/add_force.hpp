// LAMMPS's addforce: the same force F on each atom, whose energy is −F·x at its unwrapped place.
#pragma once

#include "parts/fix.hpp"

namespace comd::fixes {

class AddForce : public PartOf<AddForce, Fix> {
 public:
  static constexpr const char* key = "add_force";

  Triple<MaybeSchedule> force;  // eV/Å
  std::int64_t every = 1;

  struct Add {
    Vec3 force;

    COMD_INLINE void operator()(Atom& atom) const {
      atom.push(force, -dot(force, atom.unwrapped()));
    }
  };
  using Actions = TypeList<Add>;

  Fields parameters() override { return {{"force", &force}, {"every", &every}}; }
  Role role() const override {
    return {.pushes = true, .hasEnergy = true, .minimizes = true, .unwraps = true};
  }
  void check(const Premises& premises) const override {
    require(axesWithout(force) != heldWholly, "it needs at least one component");
    require(every >= 1 && (every == 1 || !premises.settings.minimize),
            "every must be 1 or more, and 1 in a minimisation");
  }

  void push(Step& step) override {
    if (step.number % every == 0) step.apply(Add{step(force)});
  }
};

}  // namespace comd::fixes
