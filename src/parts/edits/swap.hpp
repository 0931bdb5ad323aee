// LAMMPS's atom/swap: two unlike atoms, from anywhere among its atoms, trade their elements.
#pragma once

#include "parts/monte_carlo.hpp"

namespace comd::edits {

class Swap : public PartOf<Swap, MonteCarlo> {
 public:
  static constexpr const char* key = "swap";

  Names elements;

  Fields parameters() override { return Fields{{"elements", &elements}} + chainFields(); }

 private:
  Names changedElements() const override { return elements; }

  /// Two elements meet as often as they have pairs of atoms, until one has no atom left to draw.
  Trials propose(Lottery& lottery, const SpeciesList& species, const Counts& counts,
                 std::uint64_t most) const override {
    std::vector<Lottery::Pool> pools;
    std::vector<std::array<std::size_t, 2>> kinds;
    std::vector<double> pairsUpTo;
    double pairs = 0;
    for (std::size_t a = 0; a < species.size(); ++a) {
      pools.push_back({1U << species[a], counts[species[a]], 0});
      for (std::size_t b = 0; b < a; ++b) {
        kinds.push_back({a, b});
        pairs += static_cast<double>(pools[a].size) * static_cast<double>(pools[b].size);
        pairsUpTo.push_back(pairs);
      }
    }
    std::vector<std::array<std::size_t, 2>> chosen;
    while (pairs > 0 && chosen.size() < most) {
      const auto kind = std::ranges::upper_bound(pairsUpTo, lottery.stream.uniform() * pairs);
      const auto [a, b] = kinds[kind - pairsUpTo.begin()];
      if (pools[a].wanted == pools[a].size || pools[b].wanted == pools[b].size) break;
      pools[a].wanted += 1;
      pools[b].wanted += 1;
      chosen.push_back({a, b});
    }

    auto drawn = lottery.draw(pools);
    Trials swaps{2};
    for (const auto [a, b] : chosen) {
      swaps.conversions.push_back({drawn[a][--pools[a].wanted], species[b]});
      swaps.conversions.push_back({drawn[b][--pools[b].wanted], species[a]});
    }
    return swaps;
  }
};

}  // namespace comd::edits
