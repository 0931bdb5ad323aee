// LAMMPS's centro/atom (Kelchner, Plimpton and Hamilton, 1998), in Å². Of the pairs among an atom's
// N nearest neighbours, it adds up the N/2 smallest |Rᵢ + Rⱼ|². That is 0 in a perfect crystal, and
// is taken as 0 where fewer than N lie within the potential's cutoff.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class Centrosymmetry : public PartOf<Centrosymmetry, AtomCompute> {
 public:
  static constexpr const char* key = "centrosymmetry";
  static constexpr int most = 24;

  std::int64_t neighbors = 12;  // N: 12 for fcc, and 8 for bcc

  struct Gauge {
    double cutoff;
    int wanted;

    template <class Neighbors>
    COMD_INLINE double operator()(const Atom& /*atom*/, const Neighbors& neighbors) const {
      std::array<Vec3, most> nearest;
      int found = 0;
      neighbors.within(cutoff, [&](const Vec3& separation) {
        keepLeast(nearest.data(), found, wanted, separation);
      });
      if (found < wanted) return 0;
      std::array<double, most / 2> least{};
      found = 0;
      for (int i = 0; i < wanted; ++i) {
        for (int j = 0; j < i; ++j) {
          const Vec3 sum = nearest[i] + nearest[j];
          keepLeast(least.data(), found, wanted / 2, dot(sum, sum));
        }
      }
      double total = 0;
      for (int k = 0; k < wanted / 2; ++k) total += least[k];
      return total;
    }

    COMD_INLINE static bool precedes(double a, double b) { return a < b; }
    /// Of two that are as near the direction decides, so that the order of the visits cannot.
    COMD_INLINE static bool precedes(const Vec3& a, const Vec3& b) {
      if (dot(a, a) != dot(b, b)) return dot(a, a) < dot(b, b);
      return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
    }

    template <class T>
    COMD_INLINE static void keepLeast(T* sorted, int& count, int room, const T& item) {
      if (count == room && !precedes(item, sorted[room - 1])) return;
      int place = count < room ? count++ : room - 1;
      for (; place > 0 && precedes(item, sorted[place - 1]); --place)
        sorted[place] = sorted[place - 1];
      sorted[place] = item;
    }
  };
  using Actions = TypeList<Gauge>;

  Fields parameters() override { return {{"neighbors", &neighbors}}; }
  Role role() const override { return {.isIsotropic = true}; }
  void check(const Premises& /*premises*/) const override {
    require(neighbors >= 2 && neighbors <= most && neighbors % 2 == 0,
            "its number of neighbors must be even, and from 2 to 24");
  }
  void tabulate(Meter& meter) const override {
    meter.gauge(atoms, Gauge{meter.setup.potential.cutoff, static_cast<int>(neighbors)});
  }
};

}  // namespace comd::computes
