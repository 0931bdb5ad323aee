// One atom becomes of another element, as with LAMMPS's semi-grand atom/swap and its sgcmc. Where N
// atoms take part, and a share c of them is of each element, a state has the weight
//
//   exp(−(U − N·Σ μ·c)/kT − κ·N·Σ (c − target)²).
//
// The second sum is over the elements that have a target. It holds a composition at which two
// phases coexist (Sadigh et al., Phys. Rev. B 85, 184203).
#pragma once

#include "parts/monte_carlo.hpp"

namespace comd::edits {

class Transmute : public PartOf<Transmute, MonteCarlo> {
 public:
  static constexpr const char* key = "transmute";

  ByElement potentials;  // μ, in eV
  ByElement targets;
  double kappa = 0;

  Fields parameters() override {
    return Fields{{"potentials", &potentials}, {"targets", &targets}, {"kappa", &kappa}} +
           chainFields();
  }
  Role role() const override { return {.isIsotropic = true, .brings = changedElements()}; }
  void check(const Premises& premises) const override {
    MonteCarlo::check(premises);
    require(kappa >= 0 && (kappa > 0) == !targets.empty(),
            "its targets need a kappa above 0, and a kappa needs targets");
    require(targets.empty() || !reachesZeroKelvin(premises.settings),
            "its targets hold with a strength of kappa times kT, and so not at 0 K");
    for (const auto& [element, target] : targets) {
      require(potentials.contains(element), element + " has a target, but no chemical potential");
      require(target >= 0 && target <= 1, "a target is a share of the atoms, from 0 to 1");
    }
  }

 private:
  Names changedElements() const override {
    Names elements;
    for (const auto& entry : potentials) elements.push_back(entry.first);
    return elements;
  }

  Trials propose(Lottery& lottery, const SpeciesList& species, const Counts& counts,
                 std::uint64_t most) const override {
    Lottery::Pool pool{};
    for (const std::uint32_t one : species) {
      pool.species |= 1U << one;
      pool.size += counts[one];
    }
    pool.wanted = std::min(most, pool.size);
    const auto drawn = lottery.draw({&pool, 1});
    Trials changes{1};
    for (const DrawnAtom& atom : drawn[0]) {
      const std::uint32_t other = species[lottery.below(species.size() - 1)];
      changes.conversions.push_back({atom, other != atom.species ? other : species.back()});
    }
    return changes;
  }

  Reservoirs reservoirs(const Settings& settings, double kT, std::uint64_t total) const override {
    const auto count = static_cast<double>(total);
    Reservoirs all;
    for (const auto& [element, potential] : potentials)
      all[speciesNamed(element, settings)].potential = potential;
    for (const auto& [element, target] : targets) {
      Reservoir& one = all[speciesNamed(element, settings)];
      one.stiffness = kappa * kT / count;
      one.target = target * count;
    }
    return all;
  }
};

}  // namespace comd::edits
