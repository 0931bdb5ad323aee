// LAMMPS's pe/atom: an atom's embedding energy, and half of that of each of its pairs, in eV.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class PotentialEnergy : public PartOf<PotentialEnergy, AtomCompute> {
 public:
  static constexpr const char* key = "potential_energy";

  struct Read {
    COMD_INLINE std::array<double, 1> operator()(const Atom& atom) const {
      return {atom.columns.energy[atom.index]};
    }
  };
  using Actions = TypeList<Read>;

  Role role() const override { return {.isIsotropic = true}; }
  void tabulate(Meter& meter) const override { meter.tabulate(atoms, Read{}); }
};

}  // namespace comd::computes
