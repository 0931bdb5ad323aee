#include "setup/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "backend/device.hpp"
#include "checks/tallies.hpp"
#include "domain/list_schedule.hpp"
#include "domain/owners.hpp"
#include "setup/chosen_settings.hpp"
#include "setup/sources.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr double thickestSkin = 5;  // Å; more would only be slower, and upset coarse coordinates
constexpr int profileSlices = 1024;

AtomProfile profileOf(const std::vector<AtomState>& atoms, const Box& box,
                      const Communicator& ranks) {
  AtomProfile profile;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<int> counts(profileSlices);
    int* slices = counts.data();
#pragma omp parallel for reduction(+ : slices[:profileSlices])
    for (const AtomState& atom : atoms) {
      slices[static_cast<int>(atom.position[axis] / box.edges()[axis] * profileSlices) %
             profileSlices] += 1;
    }
    ranks.sumInPlace(counts);
    profile[axis].assign(counts.begin(), counts.end());
  }
  return profile;
}

std::uint64_t checksumOf(const std::vector<AtomState>& atoms, const Communicator& ranks) {
  std::uint64_t checksum = 0;
#pragma omp parallel for reduction(+ : checksum)
  for (const AtomState& atom : atoms) checksum += stateHash(atom);
  return ranks.sum(checksum);
}

/// A slab in the middle of the box.
AtomProfile profileOf(const System& system) {
  AtomProfile profile;
  const double filled = system.filledSize.z / system.box.edges().z * profileSlices;
  const double start = (profileSlices - filled) / 2;
  for (int slice = 0; slice < profileSlices; ++slice) {
    profile[2].push_back(std::max(
        0.0, std::min<double>(slice + 1, start + filled) - std::max<double>(slice, start)));
  }
  return profile;
}

}  // namespace

double System::reach() const { return ListSchedule::reach(potential.cutoff, skin); }

double System::neighborsPerAtom() const {
  return 4 * std::numbers::pi / 3 * std::pow(reach(), 3) * atomCount / product<double>(filledSize);
}

void System::enclose(const Vec3& filled, double vacuum) {
  filledSize = filled;
  const Vec3 size = filled + Vec3{0, 0, vacuum};
  const double longest = std::max({size.x, size.y, size.z});
  if (!(longest <= Box::longestEdge)) {
    throw InputError("the box is {:.6g} Angstroms long; the limit is {:g}", longest,
                     Box::longestEdge);
  }
  box = Box(size, settings.precision);
}

void requireThickEnough(const Vec3& edges, const std::string& what) {
  if (std::min({edges.x, edges.y, edges.z}) < Box::shortestEdge) {
    throw InputError("{} is under {} Angstrom thick", what, Box::shortestEdge);
  }
}

System describeSystem(const Config& config, const Communicator& ranks) {
  System system;
  if (config.restart.empty()) system.settings = chosenSettings({}, config);
  system.initial.displacement = config.displacement;
  if (!config.restart.empty()) {
    startFromCheckpoint(system, config, ranks);
  } else if (!config.structure.empty()) {
    startFromStructure(system, config, ranks);
  } else {
    startFromCrystal(system, config, ranks);
  }
  const bool isRandom =
      system.initial.temperature || config.displacement > 0 || system.settings.method.damping > 0;
  if (config.seed.value_or(0) != 0 && config.seed != system.savedSeed && !isRandom) {
    system.warnings.emplace_back(
        "--seed has no effect: the velocities come from a file, and there is no thermostat");
  }
  system.skin =
      config.skin ? std::min(*config.skin * system.potential.cutoff, thickestSkin) : usualSkin;
  return system;
}

RunSetup makeSetup(const Config& config, System& system, const Communicator& ranks,
                   const Int3& grid) {
  InitialState initial = system.initial;
  initial.atomCount = static_cast<std::uint64_t>(system.atomCount);
  AtomProfile profile;
  if (system.loadAtoms) {
    initial.atoms = std::exchange(system.loadAtoms, {})();
    profile = profileOf(initial.atoms, system.box, ranks);
    if (!config.structure.empty() && !initial.temperature)
      system.settings.method.stateKey = checksumOf(initial.atoms, ranks);
  } else if (config.vacuum > 0) {
    profile = profileOf(system);
  }
  const Decomposition domains(system.box, grid, profile);
  if (ranks.size() > 1) initial.atoms = sendToOwners(ranks, domains, initial.atoms);
  return {.ranks = ranks,
          .domains = domains,
          .potential = system.potential,
          .precision = system.settings.precision,
          .initial = std::move(initial),
          .method = system.settings.method,
          .skin = system.skin,
          .overlap = config.overlap,
          .selfHaloThroughMpi = config.mpiSelfHalo};
}

}  // namespace comd
