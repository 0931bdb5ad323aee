// LAMMPS's heat/flux: J·V = Σ e·v − Σ S·v, in eV·Å/fs, where e is an atom's energy and S its stress
// without the kinetic part. The first sum alone is the part that is carried along.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class HeatFlux : public PartOf<HeatFlux, NumberCompute> {
 public:
  static constexpr const char* key = "heat_flux";

  struct Read {
    COMD_INLINE std::array<double, 6> operator()(const Atom& atom) const {
      const Vec3 carried = atom.velocity * (atom.columns.energy[atom.index] + atom.kineticEnergy());
      const Vec3 all =
          carried - symmetricTimes(atom.columns.stress(atom.index), atom.velocity) * 0.5;
      return {all.x, all.y, all.z, carried.x, carried.y, carried.z};
    }
  };
  using Actions = TypeList<Read>;

  Names columns(Others /*others*/) const override {
    return {"x", "y", "z", "carried_x", "carried_y", "carried_z"};
  }
  std::vector<double> sums(Meter& meter) const override {
    meter.gauges.computeStresses();
    const auto found = meter.sum(atoms, Read{});
    return {found.begin(), found.end()};
  }
};

}  // namespace comd::computes
