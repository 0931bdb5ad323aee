// LAMMPS's rdf: the radial distribution g(r) of some neighbours around its atoms, and how many of
// them lie within each distance.
#pragma once

#include <numbers>

#include "parts/compute.hpp"

namespace comd::computes {

class Rdf : public PartOf<Rdf, Compute> {
 public:
  static constexpr const char* key = "rdf";

  std::int64_t bins = 100;
  std::optional<double> cutoff;  // Å; by default the potential's
  Selection neighbors;

  struct Gauge {
    double cutoff;
    int bins;

    template <class Neighbors>
    COMD_INLINE double operator()(const Atom& /*atom*/, const Neighbors& neighbors) const {
      int pairs = 0;
      neighbors.within(cutoff, [&](const Vec3& d) {
        neighbors.count(lesser(static_cast<int>(lengthOf(d) / cutoff * bins), bins - 1));
        pairs += 1;
      });
      return pairs;
    }
  };
  using Actions = TypeList<Gauge>;

  Fields parameters() override {
    return {{"bins", &bins}, {"cutoff", &cutoff}, {"neighbors", &neighbors}};
  }
  Role role() const override { return {.isIsotropic = true}; }
  void check(const Premises& premises) const override {
    require(bins >= 1 && bins <= mostBins, "it needs 1 to 100,000 bins");
    requireVisible(cutoff.value_or(premises.cutoff), neighbors, premises);
  }
  Form form(Others /*others*/) const override { return Form::table; }
  Names columns(Others /*others*/) const override { return {"r", "g", "coordination"}; }

  std::vector<double> sums(Meter& meter) const override {
    const auto count = [&](const Selection& some) {
      return static_cast<double>(countOf(meter, some));
    };
    const double centers = std::max(count(atoms), 1.0);
    const double density =
        (count(neighbors) - count(atoms & neighbors) / centers) / meter.outline.volume();
    const Gauge gauge{cutoff.value_or(meter.setup.potential.cutoff), static_cast<int>(bins)};
    const double width = gauge.cutoff / gauge.bins;
    std::vector<double> rows;
    double within = 0, bin = 0;
    for (const std::uint64_t pairs : meter.gauge(atoms, gauge, neighbors, gauge.bins)) {
      const double shell =
          4 * std::numbers::pi * (bin * (bin + 1) + 1.0 / 3) * width * width * width;
      const double each = static_cast<double>(pairs) / centers;
      within += each;
      rows.insert(rows.end(),
                  {(bin + 0.5) * width, density > 0 ? each / (density * shell) : 0, within});
      bin += 1;
    }
    return rows;
  }
};

}  // namespace comd::computes
