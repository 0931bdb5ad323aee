// LAMMPS's coord/atom: how many neighbours an atom has within a cutoff.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class Coordination : public PartOf<Coordination, AtomCompute> {
 public:
  static constexpr const char* key = "coordination";

  double cutoff = 0;  // Å
  Selection neighbors;

  struct Count {
    double cutoff;

    template <class Neighbors>
    COMD_INLINE double operator()(const Atom& /*atom*/, const Neighbors& neighbors) const {
      int count = 0;
      neighbors.within(cutoff, [&](const Vec3& /*separation*/) { count += 1; });
      return count;
    }
  };
  using Actions = TypeList<Count>;

  Fields parameters() override { return {{"cutoff", &cutoff}, {"neighbors", &neighbors}}; }
  Role role() const override { return {.isIsotropic = true}; }
  void check(const Premises& premises) const override {
    requireVisible(cutoff, neighbors, premises);
  }
  void tabulate(Meter& meter) const override { meter.gauge(atoms, Count{cutoff}, neighbors); }
};

}  // namespace comd::computes
