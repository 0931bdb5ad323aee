#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "parallel/node.hpp"
#include "setup/held_atoms.hpp"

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

Structure structureOf(const Config& config, Inputs& inputs, const Communicator& ranks) {
  if (inputs.structure) return *inputs.structure;
  shareOutCores(ranks.node());
  Structure structure = readSharedStructure(config.structure, ranks);
  if (inputs.keepsAll) inputs.structure = std::make_shared<const Structure>(structure);
  return structure;
}

/// Loads the potential for the structure's elements, and returns the species of each type.
std::vector<int> loadSpecies(System& system, const StructureTypes& types, const Config& config,
                             Inputs& inputs, const Communicator& ranks) {
  TypeElements matched;
  loadPotential(system, inputs, ranks, [&](const OfferedElements& offered) {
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

Int3 copyAt(std::uint64_t copy, const Int3& copies) {
  const std::uint64_t row = copy / copies.x;
  return {static_cast<int>(copy % copies.x), static_cast<int>(row % copies.y),
          static_cast<int>(row / copies.y)};
}

Vec3 asVector(const Int3& v) { return {1.0 * v.x, 1.0 * v.y, 1.0 * v.z}; }

/// Where the file would have a copy of an atom that it gives at `given`, outside the cell perhaps.
Vec3 placeInFile(const StructureCell& cell, const Vec3& given, const Int3& copy,
                 const Int3& copies) {
  const Vec3 away = cell.orientation.toRun(given) - cell.wrapped(cell.box(), given);
  const Vec3 image = times(inverse(cell.cell), away);
  Vec3 place;
  for (int axis = 0; axis < 3; ++axis) {
    place[axis] = copy[axis] - std::rint(image[axis]);
    place[axis] -= copies[axis] * std::floor(place[axis] / copies[axis]);
  }
  return given + cell.orientation.toFile(times(cell.cell, place));
}

}  // namespace

void startFromStructure(System& system, const Config& config, Inputs& inputs,
                        const Communicator& ranks) {
  const auto structure = std::make_shared<Structure>(structureOf(config, inputs, ranks));
  warnOf(config.structure, structure->warnings, system);
  if (structure->firstChargeLine != Structure::noLine) {
    system.warnings.push_back(
        fmt::format("{}: the charges, first on line {}, are ignored: there are no Coulomb forces",
                    config.structure, structure->firstChargeLine));
  }
  const std::vector<int> species = loadSpecies(system, structure->types, config, inputs, ranks);
  const StructureCell cell(*structure, config, ranks);
  const Int3 copies = config.replicate;
  system.orientation = cell.orientation;
  system.enclose(times(cell.cell, Triangle{asVector(copies), {}}), config.vacuum, cell.periodic);
  system.replacesAtoms = system.before.has_value();
  system.initial.corner =
      system.before ? system.before->corner : structure->origin - Vec3{0, 0, config.vacuum / 2};
  requireThickEnough(cell.box(), config.structure + ": the box");
  if (static_cast<double>(structure->idLimit) * product<double>(copies) >= 0x1p56) {
    throw InputError("{}: the atom ids, with those of the copies, pass 2^56", config.structure);
  }
  system.atomNames = atomNamesOf(*structure, copies != Int3{1, 1, 1});
  if (structure->isCallers) system.atomNames.first = 0;  // as the caller's arrays count
  refuseOverlaps(*structure, cell, config.structure, system.settings, system.atomNames, ranks);

  system.atomCount = static_cast<double>(structure->atomCount) * product<double>(copies);
  system.atomSource = config.structure;
  if (copies != Int3{1, 1, 1})
    system.atomSource += fmt::format(", {} x {} x {} times", copies.x, copies.y, copies.z);
  if (!config.temperature && !system.settings.minimize) {
    std::vector<double> masses;
    masses.reserve(species.size());
    for (const int kind : species) masses.push_back(system.potential.elements[kind].mass);
    warnOf(config.structure, settleVelocities(*structure, masses, config, ranks), system);
  }
  const bool keepsVelocities = structure->motion != Structure::Motion::none &&
                               !config.temperature && !system.settings.minimize;
  system.keysNoise = !system.before;
  if (!keepsVelocities) {
    system.initial.temperature = config.initialTemperature();
  } else if (system.settings.damping > 0 && !config.targetTemperature && !system.before) {
    throw UnmatchedTarget("{} has velocities of its own: give the thermostat a --target-temp",
                          config.structure);
  }

  system.loadAtoms = [=, box = system.box, lift = Vec3{0, 0, config.vacuum / 2},
                      holder = Holder(config.freeze, ranks)] {
    const StructureCell::Placer place(cell, box);
    const auto copyCount = product<std::uint64_t>(copies);
    std::vector<AtomState> atoms(structure->atoms.size() * copyCount);
#pragma omp parallel for
    for (std::size_t k = 0; k < atoms.size(); ++k) {
      const StructureAtom& atom = structure->atoms[k / copyCount];
      const std::uint64_t copy = k % copyCount;
      const Vec3 offset = times(cell.cell, asVector(copyAt(copy, copies))) + lift;
      atoms[k] = place(atom, offset);
      atoms[k].id += copy * structure->idLimit;
      atoms[k].species = species[atom.type];
      if (!keepsVelocities) atoms[k].velocity = {};
    }
    holder.apply(atoms, [&](std::size_t k) {
      const Vec3& given = structure->atoms[k / copyCount].position;
      return placeInFile(cell, given, copyAt(k % copyCount, copies), copies) + structure->origin;
    });
    return atoms;
  };
}

}  // namespace comd
