// LAMMPS's cna/atom (Honeycutt and Andersen, 1987; Faken and Jónsson, 1994). Atoms within a cutoff
// are bonded. Each bond of an atom is known by the neighbours that its two ends share: their
// number, the bonds among them, and the most and fewest of those that any one of them has.
//
//   1 fcc           12 × (4 2 1 1)
//   2 hcp            6 × (4 2 1 1) and 6 × (4 2 2 0)
//   3 bcc            6 × (4 4 2 2) and 8 × (6 6 2 2)
//   4 icosahedral   12 × (5 5 2 2)
//   5 any other
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class CommonNeighbors : public PartOf<CommonNeighbors, AtomCompute> {
 public:
  static constexpr const char* key = "common_neighbors";

  double cutoff = 0;  // Å: about 0.854 lattice constants in fcc, and 1.207 in bcc

  struct Gauge {
    static constexpr int most = 14;
    double cutoff;

    template <class Neighbors>
    COMD_INLINE double operator()(const Atom& /*atom*/, const Neighbors& neighbors) const {
      std::array<Vec3, most> near;
      int count = 0;
      neighbors.within(cutoff, [&](const Vec3& separation) {
        if (count++ < most) near[count - 1] = separation;
      });
      if (count != 12 && count != 14) return 5;

      std::array<std::uint32_t, most> bonded{};  // a bit for each other neighbour
      for (int i = 0; i < count; ++i) {
        for (int j = 0; j < count; ++j) {
          const Vec3 d = near[i] - near[j];
          if (i != j && dot(d, d) < cutoff * cutoff) bonded[i] |= 1U << j;
        }
      }
      const auto bondsLike = [&](int signature) {
        int found = 0;
        for (int i = 0; i < count; ++i) found += signatureOf(bonded, i) == signature ? 1 : 0;
        return found;
      };
      if (count == 14) return bondsLike(4422) == 6 && bondsLike(6622) == 8 ? 3 : 5;
      const int cubic = bondsLike(4211);
      if (cubic == 12) return 1;
      if (cubic == 6 && bondsLike(4220) == 6) return 2;
      return bondsLike(5522) == 12 ? 4 : 5;
    }

    /// Its four numbers, as decimal digits.
    COMD_INLINE static int signatureOf(const std::array<std::uint32_t, most>& bonded, int i) {
      int ends = 0, busiest = 0, idlest = most;
      for (int j = 0; j < most; ++j) {
        if ((bonded[i] >> j & 1) == 0) continue;
        const int bonds = bitCount(bonded[i] & bonded[j]);
        ends += bonds;
        busiest = greater(busiest, bonds);
        idlest = lesser(idlest, bonds);
      }
      return ends < 20 ? 1000 * bitCount(bonded[i]) + 50 * ends + 10 * busiest + idlest : 0;
    }

    COMD_INLINE static int bitCount(std::uint32_t bits) {
      int count = 0;
      for (; bits != 0; bits &= bits - 1) ++count;
      return count;
    }
  };
  using Actions = TypeList<Gauge>;

  Fields parameters() override { return {{"cutoff", &cutoff}}; }
  Role role() const override { return {.isIsotropic = true}; }
  void check(const Premises& premises) const override { requireVisible(cutoff, {}, premises); }
  void tabulate(Meter& meter) const override { meter.gauge(atoms, Gauge{cutoff}); }
};

}  // namespace comd::computes
