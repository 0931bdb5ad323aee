// LAMMPS's indent: a sphere, a cylinder or a plane that repels an atom which is a depth d inside it
// with the force K·d², whose energy is K·d³/3. The axes along which it has a centre give its shape:
// three make a sphere, two a cylinder along the third, and one a plane.
#pragma once

#include "parts/fix.hpp"

namespace comd::fixes {

class Indenter : public PartOf<Indenter, Fix> {
 public:
  static constexpr const char* key = "indenter";

  double stiffness = 0;          // K, in eV/Å³
  Triple<MaybeSchedule> center;  // Å
  Schedule radius;               // Å
  /// Where the atoms belong: "outside" or "inside", and for a plane "above" or "below".
  std::string side = "outside";

  struct Repel {
    Vec3 center;
    double radius, stiffness;
    double outward;        // 1 if the atoms belong outside or above, and else −1
    std::uint32_t spared;  // axes
    bool isPlane;

    COMD_INLINE void operator()(Atom& atom) const {
      Vec3 arm = freePart(atom.place() - center, spared), normal = freePart({1, 1, 1}, spared);
      double distance = dot(arm, normal);
      if (!isPlane) {
        arm = atom.space->nearest(arm);
        if (outward > 0 && dot(arm, arm) >= radius * radius) return;
        distance = lengthOf(arm);
        normal = arm * (distance > 0 ? 1 / distance : 0);
      }
      const double depth = (radius - distance) * outward, force = stiffness * depth * depth;
      if (depth > 0) atom.push(normal * (force * outward), force * depth / 3);
    }
  };
  using Actions = TypeList<Repel>;

  Fields parameters() override {
    return {{"stiffness", &stiffness}, {"center", &center}, {"radius", &radius}, {"side", &side}};
  }
  Role role() const override { return {.pushes = true, .hasEnergy = true, .minimizes = true}; }
  void check(const Premises& /*premises*/) const override {
    require(stiffness > 0 && axesWithout(center) != heldWholly,
            "it needs a stiffness above 0, and a centre");
    if (isPlane()) {
      require(radius == Schedule() && (side == "above" || side == "below"),
              "a plane has no radius, and its side must be above or below");
    } else {
      require(radius != Schedule() && (side == "outside" || side == "inside"),
              "a sphere or cylinder needs a radius, and its side must be outside or inside");
    }
  }

  void push(Step& step) override {
    const double outward = side == "outside" || side == "above" ? 1 : -1;
    step.apply(Repel{step(center), std::max(0.0, step(radius)), stiffness, outward,
                     axesWithout(center), isPlane()});
  }

 private:
  bool isPlane() const { return std::popcount(axesWithout(center)) == 2; }
};

}  // namespace comd::fixes
