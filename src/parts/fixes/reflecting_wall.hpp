// LAMMPS's wall/reflect: an atom that has passed the wall is put as far in front of it, and its
// velocity across the wall is reversed.
#pragma once

#include "parts/face.hpp"

namespace comd::fixes {

class ReflectingWall : public PartOf<ReflectingWall, Fix> {
 public:
  static constexpr const char* key = "reflecting_wall";

  Face face;

  struct Reflect {
    Face::Plane plane;

    COMD_INLINE void operator()(Atom& atom) const {
      const double distance = plane.distanceOf(atom);
      if (distance >= 0) return;
      const Vec3 normal = plane.normal();
      atom.move(normal * (-2 * distance), 2 * longestMove);
      atom.velocity = atom.velocity - normal * (2 * dot(normal, atom.velocity));
    }
  };
  using Actions = TypeList<Reflect>;

  Fields parameters() override { return face.fields(); }
  Role role() const override { return {.changesVelocities = true}; }
  void check(const Premises& premises) const override { face.check(premises.box); }

  void afterMove(Step& step) override { step.apply(Reflect{face.at(step)}); }
};

}  // namespace comd::fixes
