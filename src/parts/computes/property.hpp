// LAMMPS's property/atom: an atom's place in the box or unwrapped (Å), its velocity (Å/fs), or the
// force on it with or without the outside forces (eV/Å).
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class Property : public PartOf<Property, AtomCompute> {
 public:
  static constexpr const char* key = "property";

  std::string of;

  struct Read {
    enum Which { position, unwrapped, velocity, force, pairForce };
    int which;

    COMD_INLINE std::array<double, 3> operator()(const Atom& atom) const {
      Vec3 v = which == velocity ? atom.velocity : atom.pairForce;
      if (which == position) v = atom.place();
      if (which == unwrapped) v = atom.unwrapped();
      if (which == force && atom.columns.totalForce) v = atom.columns.totalForce[atom.index];
      return {v.x, v.y, v.z};
    }
  };
  using Actions = TypeList<Read>;

  Fields parameters() override { return {{"of", &of}}; }
  Role role() const override { return {.unwraps = which() == Read::unwrapped}; }
  void check(const Premises& /*premises*/) const override {
    require(which() <= Read::pairForce,
            "it must be of position, unwrapped, velocity, force or pair_force");
  }
  Names columns(Others /*others*/) const override { return vectorColumns; }
  void tabulate(Meter& meter) const override { meter.tabulate(atoms, Read{which()}); }

 private:
  int which() const {
    constexpr std::array names{"position", "unwrapped", "velocity", "force", "pair_force"};
    return static_cast<int>(std::find(names.begin(), names.end(), of) - names.begin());
  }
};

}  // namespace comd::computes
