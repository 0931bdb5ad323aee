// Short-range order (Cowley, Phys. Rev. 77, 669): α = 1 − p/c. Here p is the share of B among the
// neighbours of A in one shell, and c the share of B among the atoms. A random solution has 0, and
// elements that seek each other have less.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class WarrenCowley : public PartOf<WarrenCowley, NumberCompute> {
 public:
  static constexpr const char* key = "warren_cowley";
  static constexpr std::size_t mostShells = 8;

  Names elements;
  std::vector<double> shells;  // where each ends, in Å

  /// Has a bin for each species of the central atom, and within that for each shell.
  struct Gauge {
    std::array<double, mostShells> ends;
    int shells;

    template <class Neighbors>
    COMD_INLINE double operator()(const Atom& atom, const Neighbors& neighbors) const {
      int pairs = 0;
      neighbors.within(ends[shells - 1], [&](const Vec3& d) {
        int shell = 0;
        while (shell + 1 < shells && dot(d, d) >= ends[shell] * ends[shell]) ++shell;
        neighbors.count(static_cast<int>(atom.species) * shells + shell);
        pairs += 1;
      });
      return pairs;
    }
  };
  using Actions = TypeList<Gauge>;

  Fields parameters() override { return {{"elements", &elements}, {"shells", &shells}}; }
  Role role() const override { return {.isIsotropic = true}; }
  void check(const Premises& premises) const override {
    requireElements(elements, premises.settings);
    require(!elements.empty(), "it needs some elements");
    require(!shells.empty() && shells.size() <= mostShells && shells[0] > 0 &&
                std::adjacent_find(shells.begin(), shells.end(), std::greater_equal<>()) ==
                    shells.end(),
            "it needs the outer radii of 1 to 8 shells, in rising order");
    requireVisible(shells.back(), {}, premises);
  }

  Names columns(Others /*others*/) const override {
    const Names plain = plainNames(elements);
    Names names;
    for (std::size_t shell = 1; shell <= shells.size(); ++shell) {
      for (const std::string& a : plain) {
        for (const std::string& b : plain)
          names.push_back(a + "_" + b + "_" + std::to_string(shell));
      }
    }
    return names;
  }

  std::vector<double> sums(Meter& meter) const override {
    Gauge gauge{{}, static_cast<int>(shells.size())};
    std::ranges::copy(shells, gauge.ends.begin());
    const int bins = gauge.shells * static_cast<int>(meter.settings.elements.size());
    const std::vector<std::uint64_t> all = meter.gauge(atoms, gauge, {}, bins);
    const auto total = static_cast<double>(countOf(meter, atoms));
    const std::size_t n = elements.size();
    std::vector<double> alphas(shells.size() * n * n);
    for (std::size_t b = 0; b < n; ++b) {
      const Selection ofB = Selection::element(elements[b]);
      const std::vector<std::uint64_t> some = meter.gauge(atoms, gauge, ofB, bins);
      const auto count = static_cast<double>(countOf(meter, atoms & ofB));
      for (std::size_t a = 0; a < n; ++a) {
        for (std::size_t shell = 0; shell < shells.size(); ++shell) {
          const std::size_t bin = speciesNamed(elements[a], meter.settings) * shells.size() + shell;
          if (all[bin] == 0 || count == 0) continue;
          const double share = static_cast<double>(some[bin]) / static_cast<double>(all[bin]);
          alphas[(shell * n + a) * n + b] = 1 - share * total / count;
        }
      }
    }
    return alphas;
  }
};

}  // namespace comd::computes
