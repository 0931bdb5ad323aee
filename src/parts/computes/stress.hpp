// LAMMPS's stress/atom: a stress times a volume, in eV, in which tension is positive. It is half of
// d⊗d·(dE/dr)/r over the atom's pairs, less m·v⊗v.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class Stress : public PartOf<Stress, AtomCompute> {
 public:
  static constexpr const char* key = "stress";

  bool kinetic = true;

  struct Read {
    bool kinetic;

    COMD_INLINE std::array<double, 6> operator()(const Atom& atom) const {
      const Triangle s =
          atom.columns.stress(atom.index) * 0.5 - outer(atom.velocity) * (kinetic ? atom.mass : 0);
      return {s[0], s[1], s[2], s[3], s[4], s[5]};
    }
  };
  using Actions = TypeList<Read>;

  Fields parameters() override { return {{"kinetic", &kinetic}}; }
  Names columns(Others /*others*/) const override { return tensorColumns; }
  void tabulate(Meter& meter) const override {
    meter.gauges.computeStresses();
    meter.tabulate(atoms, Read{kinetic});
  }
};

}  // namespace comd::computes
