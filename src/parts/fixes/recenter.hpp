// LAMMPS's recenter: after each drift it shifts atoms so that the centre of mass of its own is
// where it should be. No velocity changes.
#pragma once

#include "parts/fix.hpp"

namespace comd::fixes {

class Recenter : public PartOf<Recenter, Fix> {
 public:
  static constexpr const char* key = "recenter";

  Axes axes = allAxes;
  Triple<MaybeSchedule> center;      // Å; by default where it was when the fix was added
  std::optional<Selection> shifted;  // by default its own atoms

  struct Shift {
    Vec3 by;

    COMD_INLINE void operator()(Atom& atom) const { atom.shift(by); }
  };
  using Actions = TypeList<Shift>;

  Fields parameters() override {
    return {{"axes", &axes}, {"center", &center}, {"shifted", &shifted}};
  }
  Fields state() override { return {{"first_center", &first_}}; }
  Role role() const override {
    return {.shifts = true,
            .isIsotropic = axes == allAxes && axesWithout(center) == heldWholly,
            .unwraps = true};
  }
  void check(const Premises& /*premises*/) const override {
    require(axes != Axes{}, "it needs at least one axis");
  }

  void start(Step& step) override {
    if (!first_) first_ = centerOfMass(step, atoms);
  }
  void afterMove(Step& step) override {
    const Vec3 wanted = alongEither(axesWithout(center), first_.value(), step(center));
    step.apply(shifted.value_or(atoms),
               Shift{freePart(wanted - centerOfMass(step, atoms), otherAxes(axes))});
  }

 private:
  std::optional<Vec3> first_;
};

}  // namespace comd::fixes
