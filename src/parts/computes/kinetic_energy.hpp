// LAMMPS's ke/atom, in eV. As a temperature it is that over 3k/2, in K, whose mean over a slice is
// the temperature of LAMMPS's ave/chunk.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class KineticEnergy : public PartOf<KineticEnergy, AtomCompute> {
 public:
  static constexpr const char* key = "kinetic_energy";

  bool asTemperature = false;

  struct Read {
    double unit;

    COMD_INLINE std::array<double, 1> operator()(const Atom& atom) const {
      return {atom.kineticEnergy() / unit};
    }
  };
  using Actions = TypeList<Read>;

  Fields parameters() override { return {{"as_temperature", &asTemperature}}; }
  Role role() const override { return {.isIsotropic = true}; }
  void tabulate(Meter& meter) const override {
    meter.tabulate(atoms, Read{asTemperature ? 1.5 * boltzmannOf(meter.settings) : 1});
  }
};

}  // namespace comd::computes
