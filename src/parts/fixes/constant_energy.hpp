// Newton's equations by velocity Verlet, as LAMMPS's nve. With a limit, as its nve/limit, a speed
// is cut so that no atom goes further than that in a step, which parts atoms that overlap.
#pragma once

#include "parts/fix.hpp"

namespace comd::fixes {

class ConstantEnergy : public PartOf<ConstantEnergy, Fix> {
 public:
  static constexpr const char* key = "constant_energy";

  std::optional<double> limit;  // Å

  /// After a kick. The atom then does not go as far as that kick assumed, so the work that its
  /// force would have done on the rest of the way is booked along with the energy that is cut.
  struct Brake {
    double speed, halfStep;

    COMD_INLINE void operator()(Atom& atom) const {
      const Vec3 uncut = atom.velocity;
      if (dot(uncut, uncut) <= speed * speed) return;
      atom.setVelocity(uncut * (speed / lengthOf(uncut)));
      const Vec3 mean = uncut - atom.force * (0.5 * halfStep / atom.mass);
      atom.book(dot(atom.force, mean - atom.velocity) * halfStep);
    }
  };
  using Actions = TypeList<Brake>;

  Fields parameters() override { return {{"limit", &limit}}; }
  Role role() const override {
    const bool limits = limit.has_value();
    return {.integrates = true,
            .changesVelocities = limits,
            .limitsMoves = limits,
            .isIsotropic = true};
  }
  void check(const Premises& /*premises*/) const override {
    require(!limit || (*limit > 0 && *limit < longestMove),
            "its limit must be above 0 and under 1 Angstrom");
  }

  void start(Step& step) override { step.apply(step.kick()); }
  void move(Step& step) override {
    finish(step);
    step.apply(step.drift());
  }
  void finish(Step& step) override {
    step.apply(step.kick());
    if (limit) step.apply(Brake{*limit / step.timeStep, step.timeStep / 2});
  }
};

}  // namespace comd::fixes
