// LAMMPS's spring/self: each atom is tied to where it was when the fix was added, with the energy
// K·d²/2.
#pragma once

#include "parts/fix.hpp"

namespace comd::fixes {

class Spring : public PartOf<Spring, Fix> {
 public:
  static constexpr const char* key = "spring";

  Schedule stiffness;  // K, in eV/Å²
  Axes axes = allAxes;

  struct Pull {
    double stiffness;
    int slot;
    std::uint32_t spared;  // axes

    COMD_INLINE void operator()(Atom& atom) const {
      const Vec3 d = freePart(atom.unwrapped() - atom.memory(slot), spared);
      atom.push(d * -stiffness, 0.5 * stiffness * dot(d, d));
    }
  };
  using Actions = TypeList<Pull>;

  Fields parameters() override { return {{"stiffness", &stiffness}, {"axes", &axes}}; }
  Role role() const override {
    return {.pushes = true,
            .hasEnergy = true,
            .minimizes = true,
            .isIsotropic = axes == allAxes,
            .anchors = true};
  }
  void check(const Premises& /*premises*/) const override {
    require(stiffness != Schedule() && stiffness.least() >= 0 && axes != Axes{},
            "it needs a stiffness above 0, and at least one axis");
  }

  void push(Step& step) override {
    step.apply(Pull{step(stiffness), static_cast<int>(memory), otherAxes(axes)});
  }
};

}  // namespace comd::fixes
