// The formulas that the back ends and the reference share, against calculus. CoMD's convention is
// left out, since its derivatives are not the derivatives of its values.
#include <gtest/gtest.h>

#include <random>

#include "engine/all_pairs.hpp"
#include "engine/potentials.hpp"
#include "physics/crystal.hpp"
#include "physics/safe_zone.hpp"

namespace comd {
namespace {

/// A shaken crystal of 32 atoms.
struct Sample {
  explicit Sample(const Potential& potential, Precision precision = Precision::fp64)
      : evaluator(potential, precision), cutoff(potential.cutoff) {
    const Crystal crystal(Lattice::fcc, 3.615, {2, 2, 2});
    size = crystal.size();
    std::mt19937 random(1);
    for (int site = 0; site < 32; ++site) {
      AtomState atom = crystal.site({site / 16, site / 8 % 2, site / 4 % 2}, site % 4);
      for (int axis = 0; axis < 3; ++axis) atom.position[axis] += 0x1p-33 * random() - 0.25;
      atom.species = site % potential.elements.size();
      atoms.push_back(atom);
    }
  }

  std::vector<AtomResult> results() const {
    const Box box(size, Precision::fp64);
    return computeAll(*evaluator, atoms, searchAllPairs(atoms, box, cutoff + 0.01));
  }
  double sum(double AtomResult::*part) const {
    double total = 0;
    for (const AtomResult& result : results()) total += result.*part;
    return total;
  }
  void stretch(double factor) {
    size = size * factor;
    for (AtomState& atom : atoms) atom.position = atom.position * factor;
  }

  HostEvaluator evaluator;
  double cutoff;
  Vec3 size;
  std::vector<AtomState> atoms;
};

std::map<std::string, Potential> smoothPotentials() {
  std::map<std::string, Potential> potentials = pairPotentials();
  potentials.insert({{"funcfl", funcflCopper(Convention::lammps)},
                     {"setfl", setflCopper(Convention::lammps)},
                     {"eam/fs", madeUpAlloy(3, Convention::lammps)}});
  return potentials;
}

TEST(Forces, AreTheGradientOfTheEnergy) {
  constexpr double h = 0x1p-15;  // Å
  for (const auto& [name, potential] : smoothPotentials()) {
    Sample sample(potential);
    const std::vector<AtomResult> results = sample.results();
    for (const int atom : {0, 13, 29}) {
      for (int axis = 0; axis < 3; ++axis) {
        double& coordinate = sample.atoms[atom].position[axis];
        coordinate += h;
        const double ahead = sample.sum(&AtomResult::energy);
        coordinate -= 2 * h;
        const double behind = sample.sum(&AtomResult::energy);
        coordinate += h;
        EXPECT_NEAR(results[atom].force[axis], (behind - ahead) / (2 * h), 1e-6) << name;
      }
    }
  }
}

TEST(Forces, TheVirialIsTheEnergysResponseToStretching) {
  constexpr double h = 1e-6;
  for (const auto& [name, potential] : smoothPotentials()) {
    Sample sample(potential);
    const double virial = sample.sum(&AtomResult::virial) / 2;  // both atoms count each pair
    sample.stretch(1 + h);
    const double ahead = sample.sum(&AtomResult::energy);
    sample.stretch((1 - h) / (1 + h));
    EXPECT_NEAR(virial, (ahead - sample.sum(&AtomResult::energy)) / (2 * h), 1e-4) << name;
  }
}

TEST(Forces, MixedPrecisionIsCloseToDouble) {
  for (const auto& [name, potential] : smoothPotentials()) {
    const std::vector<AtomResult> full = Sample(potential).results();
    const std::vector<AtomResult> mixed = Sample(potential, Precision::mixed).results();
    for (std::size_t i = 0; i < full.size(); ++i) {
      const Vec3 error = mixed[i].force - full[i].force;
      EXPECT_LT(std::sqrt(dot(error, error)), 1e-4) << name;
      EXPECT_NEAR(mixed[i].energy, full[i].energy, 1e-5) << name;
    }
  }
}

TEST(Forces, TheSafeZoneEndsAtAQuarterOfTheRange) {
  // Mixed precision holds forces over r up to 256 eV/Å², and Lennard-Jones's is 64 at 1.76 Å.
  const double closest = findSafeZone(lennardJonesPotential(), Precision::mixed, 1).closest;
  const double ratio = std::pow(2.315 / closest, 6);
  EXPECT_NEAR(24 * 0.167 * ratio * (2 * ratio - 1) / (closest * closest), 63, 1);

  // The made-up density is 3·exp(−1.2 r), whose part of the force is largest at the closest r.
  const SafeZone zone = findSafeZone(madeUpAlloy(1), Precision::mixed, 1.7);
  EXPECT_EQ(zone.closest, 1.7);
  EXPECT_NEAR(2 * zone.largestTag * 3.6 * std::exp(-1.2 * 1.7) / 1.7, 64, 0.5);
}

TEST(Forces, InDoubleTheSafeZoneLeavesRoomToAddUpManyTerms) {
  // A quarter of a sixteenth of 32,735 is 511.5 eV/Å. The search steps by 3% of that.
  const double closest = findSafeZone(lennardJonesPotential(), Precision::fp64, 1).closest;
  const double ratio = std::pow(2.315 / closest, 6);
  const double force = 24 * 0.167 * ratio * (2 * ratio - 1) / closest;
  EXPECT_LE(force, 511.5);
  EXPECT_GT(force, 0.96 * 511.5);
}

TEST(Forces, LennardJonesDimer) {
  const HostEvaluator evaluator(lennardJonesPotential(), Precision::fp64);
  const std::array<AtomState, 2> atoms{{{.position = {1, 1, 1}}, {.position = {1, 1, 1 + 2.315}}}};
  const std::vector<AtomResult> results = computeAll(
      *evaluator, atoms, searchAllPairs(atoms, Box(Vec3{20, 20, 20}, Precision::fp64), 6));
  // At σ only the shift is left of the energy, and the atoms repel with 24ε/σ.
  EXPECT_NEAR(2 * results[0].energy, -4 * 0.167 * (std::pow(2.5, -12) - std::pow(2.5, -6)), 1e-11);
  EXPECT_NEAR(results[1].force.z, 24 * 0.167 / 2.315, 1e-10);
  EXPECT_EQ(results[0].force + results[1].force, Vec3{});
}

}  // namespace
}  // namespace comd
