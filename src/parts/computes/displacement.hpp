// LAMMPS's displace/atom: how far an atom has come since the compute was added, in Å.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class Displacement : public PartOf<Displacement, AtomCompute> {
 public:
  static constexpr const char* key = "displacement";

  struct Read {
    int slot;

    COMD_INLINE std::array<double, 4> operator()(const Atom& atom) const {
      const Vec3 d = atom.unwrapped() - atom.memory(slot);
      return {d.x, d.y, d.z, lengthOf(d)};
    }
  };
  using Actions = TypeList<Read>;

  Role role() const override { return {.anchors = true}; }
  Names columns(Others /*others*/) const override { return {"x", "y", "z", "length"}; }
  void tabulate(Meter& meter) const override {
    meter.tabulate(atoms, Read{static_cast<int>(memory)});
  }
};

}  // namespace comd::computes
