#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "checks/column_search.hpp"
#include "parallel/delivery.hpp"
#include "parallel/node.hpp"
#include "setup/shared_reading.hpp"
#include "setup/sources.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr double overlapDistance = 0.5;  // Å; a hydrogen molecule's bond is 0.74

/// Inside `cell`, and on its grid.
Vec3 wrapped(const Box& cell, Vec3 position) {
  for (int axis = 0; axis < 3; ++axis)
    position[axis] = std::fmod(position[axis], cell.edges()[axis]);
  return cell.wrap(cell.snap(position));
}

void refuseOverlaps(const Structure& structure, const std::string& path,
                    const Communicator& ranks) {
  const Box cell(structure.box, Precision::fp64);
  const Decomposition parts(cell, chooseGrid(ranks.size(), structure.box, overlapDistance));
  std::vector<AtomState> atoms =
      deliver<AtomState>(ranks, structure.atoms, [&](const StructureAtom& atom, auto& outbox) {
        const Vec3 position = wrapped(cell, atom.position);
        for (const auto& [rank, shift] :
             parts.overlapping(Region{position, position}.grown(overlapDistance))) {
          outbox[rank].push_back({.id = atom.line, .position = position - shift});
        }
      });
  const ColumnSearch search(atoms, overlapDistance);
  const auto refuseAmong = [&](Share share) {
    std::vector<Neighbor> close;
    for (std::size_t i = share.first(atoms.size()), end = share.end(atoms.size()); i < end; ++i) {
      search(i, close);
      if (close.empty()) continue;
      const AtomState& other = atoms[close[0].atom];
      const Vec3 separation = other.position - atoms[i].position;
      throw LineError(
          path, std::max(atoms[i].id, other.id),
          fmt::format("this atom overlaps the one on line {}: they are {:.3g} Angstroms apart",
                      std::min(atoms[i].id, other.id), std::sqrt(dot(separation, separation))));
    }
  };
  ranks.collectively([&] { onEachThread(refuseAmong); });
}

/// Loads the potential for the structure's elements, and returns the species of each type.
std::vector<int> matchTypes(System& system, const Structure& structure, const Config& config,
                            const Communicator& ranks) {
  std::vector<std::string>& elements = system.settings.elements;
  const bool chosen = !elements.empty() || !config.eam;
  for (const StructureType& type : structure.types) {
    if (chosen || type.element.empty() || std::ranges::count(elements, type.element) > 0) continue;
    elements.push_back(type.element);
  }
  const bool byName = !chosen && !elements.empty();
  loadPotential(system, ranks, byName);

  std::vector<int> species;
  for (const StructureType& type : structure.types) {
    const auto number = static_cast<int>(species.size());
    species.push_back(type.element.empty() ? number : speciesOf(system.potential, type.element));
    if (type.line == 0) continue;
    if (species.back() < 0) {
      throw InputError(
          "{}, line {}: the element {} is not {}", config.structure, type.line, type.element,
          config.eam && chosen ? "among --elements"
          : config.eam         ? "in the potential " + system.potentialSource
                        : fmt::format("{} {}: use -e and -p", system.potential.name, elements[0]));
    }
    if (type.element.empty() && (byName || number >= std::ssize(elements))) {
      throw InputError(
          "{}, line {}: atom type {} has no element: name them all, in order, with --elements",
          config.structure, type.line, number + 1);
    }
  }
  return species;
}

}  // namespace

void startFromStructure(System& system, const Config& config, const Communicator& ranks) {
  shareOutCores(ranks.node());
  const auto structure =
      std::make_shared<const Structure>(readSharedStructure(config.structure, ranks));
  const std::vector<int> species = matchTypes(system, *structure, config, ranks);
  const Vec3 cell = structure->box;
  const Int3 copies = config.replicate;
  system.enclose({cell.x * copies.x, cell.y * copies.y, cell.z * copies.z}, config.vacuum);
  requireThickEnough(cell, config.structure + ": the box");
  if (static_cast<double>(structure->idLimit) * product<double>(copies) >= 0x1p56) {
    throw InputError("{}: the atom ids, with those of the copies, pass 2^56", config.structure);
  }
  refuseOverlaps(*structure, config.structure, ranks);

  system.atomCount = static_cast<double>(structure->atomCount) * product<double>(copies);
  system.atomSource = config.structure;
  if (copies != Int3{1, 1, 1})
    system.atomSource += fmt::format(", {} x {} x {} times", copies.x, copies.y, copies.z);
  if (structure->motion == Structure::Motion::none || config.temperature) {
    system.initial.temperature = config.initialTemperature();
  } else if (system.settings.method.damping > 0 && !config.targetTemperature) {
    throw InputError("{} has velocities of its own: give the thermostat a --target-temp",
                     config.structure);
  }

  system.loadAtoms = [=, box = system.box, elements = system.potential.elements,
                      lift = config.vacuum / 2] {
    const Box original(cell, Precision::fp64);
    const auto copyCount = product<std::uint64_t>(copies);
    std::vector<AtomState> atoms(structure->atoms.size() * copyCount);
#pragma omp parallel for
    for (std::size_t k = 0; k < atoms.size(); ++k) {
      const StructureAtom& atom = structure->atoms[k / copyCount];
      const auto kind = static_cast<std::uint64_t>(species[atom.type]);
      const bool momentum = structure->motion == Structure::Motion::momentum;
      const Vec3 velocity = momentum ? atom.motion * (1 / elements[kind].mass) : atom.motion;
      const std::uint64_t copy = k % copyCount;
      const std::uint64_t row = copy / copies.x;
      const std::uint64_t layer = row / copies.y;
      const Vec3 offset{static_cast<double>(copy % copies.x) * cell.x,
                        static_cast<double>(row % copies.y) * cell.y,
                        static_cast<double>(layer) * cell.z + lift};
      atoms[k] = {atom.id + copy * structure->idLimit, kind,
                  box.wrap(box.snap(wrapped(original, atom.position) + offset)), velocity};
    }
    return atoms;
  };
}

}  // namespace comd
