#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "parallel/node.hpp"
#include "setup/overlaps.hpp"
#include "setup/shared_reading.hpp"
#include "setup/sources.hpp"
#include "setup/structure_velocities.hpp"
#include "setup/type_elements.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

void warnOf(const std::string& path, const std::vector<std::string>& warnings, System& system) {
  for (const std::string& warning : warnings)
    system.warnings.push_back(fmt::format("{}: {}", path, warning));
}

/// Loads the potential for the structure's elements, and returns the species of each type.
std::vector<int> loadSpecies(System& system, const StructureTypes& types, const Config& config,
                             const Communicator& ranks) {
  TypeElements matched;
  loadPotential(system, ranks, [&](const OfferedElements& offered) {
    matched = matchTypes(types, offered, config);
    return matched.inUse;
  });
  warnOf(config.structure, matched.warnings, system);
  std::vector<int> species(types.size());
  for (std::size_t k = 0; k < types.size(); ++k) {
    if (types[k].hasAtoms) species[k] = speciesOf(system.potential, matched.ofType[k]);
  }
  return species;
}

AtomNames atomNamesOf(const Structure& structure, bool replicated) {
  AtomNames names{.first = 1, .perCopy = replicated ? structure.idLimit : 0};
  for (const auto& [id, number] : structure.labels) names.labels.push_back({id, number});
  return names;
}

}  // namespace

Vec3 wrappedInto(const Box& cell, Vec3 position) {
  for (int axis = 0; axis < 3; ++axis)
    position[axis] = std::fmod(position[axis], cell.edges()[axis]);
  return cell.wrap(cell.snap(position));
}

void startFromStructure(System& system, const Config& config, const Communicator& ranks) {
  shareOutCores(ranks.node());
  const auto structure = std::make_shared<Structure>(readSharedStructure(config.structure, ranks));
  warnOf(config.structure, structure->warnings, system);
  if (structure->firstChargeLine != Structure::noLine) {
    system.warnings.push_back(
        fmt::format("{}: the charges, first on line {}, are ignored: there are no Coulomb forces",
                    config.structure, structure->firstChargeLine));
  }
  const std::vector<int> species = loadSpecies(system, structure->types, config, ranks);
  const Vec3 cell = structure->box;
  const Int3 copies = config.replicate;
  system.enclose({cell.x * copies.x, cell.y * copies.y, cell.z * copies.z}, config.vacuum);
  requireThickEnough(cell, config.structure + ": the box");
  if (static_cast<double>(structure->idLimit) * product<double>(copies) >= 0x1p56) {
    throw InputError("{}: the atom ids, with those of the copies, pass 2^56", config.structure);
  }
  system.atomNames = atomNamesOf(*structure, copies != Int3{1, 1, 1});
  refuseOverlaps(*structure, config.structure, system.atomNames, ranks);

  system.atomCount = static_cast<double>(structure->atomCount) * product<double>(copies);
  system.atomSource = config.structure;
  if (copies != Int3{1, 1, 1})
    system.atomSource += fmt::format(", {} x {} x {} times", copies.x, copies.y, copies.z);
  if (!config.temperature) {
    std::vector<double> masses;
    masses.reserve(species.size());
    for (const int kind : species) masses.push_back(system.potential.elements[kind].mass);
    warnOf(config.structure, settleVelocities(*structure, masses, config, ranks), system);
  }
  const bool keepsVelocities = structure->motion != Structure::Motion::none && !config.temperature;
  if (!keepsVelocities) {
    system.initial.temperature = config.initialTemperature();
  } else if (system.settings.method.damping > 0 && !config.targetTemperature) {
    throw InputError("{} has velocities of its own: give the thermostat a --target-temp",
                     config.structure);
  }

  system.loadAtoms = [=, box = system.box, lift = config.vacuum / 2] {
    const Box original(cell, Precision::fp64);
    const auto copyCount = product<std::uint64_t>(copies);
    std::vector<AtomState> atoms(structure->atoms.size() * copyCount);
#pragma omp parallel for
    for (std::size_t k = 0; k < atoms.size(); ++k) {
      const StructureAtom& atom = structure->atoms[k / copyCount];
      const auto kind = static_cast<std::uint64_t>(species[atom.type]);
      const Vec3 velocity = keepsVelocities ? atom.motion : Vec3{};
      const std::uint64_t copy = k % copyCount;
      const std::uint64_t row = copy / copies.x;
      const std::uint64_t layer = row / copies.y;
      const Vec3 offset{static_cast<double>(copy % copies.x) * cell.x,
                        static_cast<double>(row % copies.y) * cell.y,
                        static_cast<double>(layer) * cell.z + lift};
      atoms[k] = {atom.id + copy * structure->idLimit, kind,
                  box.wrap(box.snap(wrappedInto(original, atom.position) + offset)), velocity};
    }
    return atoms;
  };
}

}  // namespace comd
