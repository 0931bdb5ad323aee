// LAMMPS's viscous: the friction −γ·v.
#pragma once

#include "parts/fix.hpp"

namespace comd::fixes {

class Viscous : public PartOf<Viscous, Fix> {
 public:
  static constexpr const char* key = "viscous";

  Schedule friction;  // γ, in eV·fs/Å²

  struct Brake {
    double friction;

    COMD_INLINE void operator()(Atom& atom) const { atom.push(atom.velocity * -friction); }
  };
  using Actions = TypeList<Brake>;

  Fields parameters() override { return {{"friction", &friction}}; }
  Role role() const override { return {.pushes = true, .isIsotropic = true}; }
  void check(const Premises& /*premises*/) const override {
    require(friction != Schedule() && friction.least() >= 0, "it needs a friction above 0");
  }

  void push(Step& step) override { step.apply(Brake{step(friction)}); }
};

}  // namespace comd::fixes
