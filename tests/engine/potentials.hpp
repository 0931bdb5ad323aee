// Potentials that need no files.
#pragma once

#include <cmath>
#include <string>

#include "formats/builtin_potentials.hpp"
#include "formats/potential_file.hpp"
#include "physics/potential.hpp"

namespace comd {

inline Potential lennardJonesPotential() { return pairPotentials().at("lj"); }

inline Potential funcflCopper(Convention convention = Convention::comd) {
  return eamPotential(parseEamFile(builtinPotential("Cu_u6.eam"), "funcfl"), convention);
}

inline Potential setflCopper(Convention convention = Convention::comd) {
  static const EamData data = parseEamFile(builtinPotential("Cu01.eam.alloy"), "setfl");
  return eamPotential(data, convention);
}

/// A made-up eam/fs potential with a cutoff of 5 Å. No two of its functions are alike, so a table
/// read for the wrong species, or with giver and taker swapped, shows. Nor do they reach zero at
/// the cutoff, so the farthest pairs count as well.
inline Potential madeUpAlloy(int speciesCount, Convention convention = Convention::comd,
                             double embeddingScale = 1) {
  constexpr int points = 400;
  EamData data{
      .format = EamFormat::finnisSinclair, .densityStep = 0.05, .distanceStep = 0.013, .cutoff = 5};
  const auto tabulate = [](double step, const auto& function) {
    EamData::Table table;
    for (int i = 0; i < points; ++i) table.push_back(function(i * step));
    return table;
  };
  for (int a = 0; a < speciesCount; ++a) {
    data.elements.push_back({.name = "X" + std::to_string(a), .mass = 50.0 + 15 * a});
    data.embedding.push_back(tabulate(data.densityStep, [&](double rho) {
      return embeddingScale * (1 + 0.3 * a) * (1 - std::sqrt(1 + rho));
    }));
    for (int b = 0; b < speciesCount; ++b) {
      data.density.push_back(tabulate(data.distanceStep, [&](double r) {
        return (3 + a + 0.3 * b) * std::exp(-(1.2 + 0.1 * b) * r);
      }));
      data.pair.push_back(tabulate(data.distanceStep, [&](double r) {
        const double decay = std::exp(-1.4 * (r - 2.5 - 0.03 * a * b));
        return r * (0.1 + 0.02 * (a + b)) * decay * (decay - 2);
      }));
    }
  }
  return eamPotential(data, convention);
}

}  // namespace comd
