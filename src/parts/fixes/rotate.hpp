// LAMMPS's move rotate: it turns its atoms steadily about an axis, by the right-hand rule.
#pragma once

#include <numbers>

#include "parts/fixes/move.hpp"
#include "physics/elementary.hpp"

namespace comd::fixes {

class Rotate : public PartOf<Rotate, Fix> {
 public:
  static constexpr const char* key = "rotate";

  Vec3 point, axis;
  double period = 0;  // fs

  struct Turn {
    Vec3 point, axis;
    double sine, versine;  // of one step's angle
    double frequency;      // per fs

    COMD_INLINE void operator()(Atom& atom) const {
      const Vec3 arm = atom.unwrapped() - point, along = cross(axis, arm);
      const Vec3 by = along * sine + cross(axis, along) * versine;
      Move::Carry{by, cross(axis, arm + by) * frequency, 0}(atom);
    }
  };

  struct Arrive {
    double timeStep;

    COMD_INLINE void operator()(Atom& atom) const { Move::Arrive{atom.velocity * timeStep}(atom); }
  };
  using Actions = TypeList<Turn, Arrive>;

  Fields parameters() override { return {{"point", &point}, {"axis", &axis}, {"period", &period}}; }
  Role role() const override {
    return {.carries = true, .changesVelocities = true, .unwraps = true};
  }
  void check(const Premises& /*premises*/) const override {
    require(dot(axis, axis) > 0 && period > 0, "it needs an axis, and a period above 0");
  }

  void move(Step& step) override {
    const double frequency = 2 * std::numbers::pi / period, angle = frequency * step.timeStep;
    step.apply(Turn{point, unitAlong(axis), sine(angle), 2 * sine(angle / 2) * sine(angle / 2),
                    frequency});
  }
  void finish(Step& step) override { step.apply(Arrive{step.timeStep}); }
};

}  // namespace comd::fixes
