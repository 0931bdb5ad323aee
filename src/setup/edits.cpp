#include "setup/edits.hpp"

#include <algorithm>

#include "parts/groups.hpp"
#include "physics/unwrapping.hpp"
#include "setup/added_parts.hpp"
#include "setup/held_atoms.hpp"
#include "setup/overlaps.hpp"
#include "setup/sources.hpp"
#include "setup/structure_velocities.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

std::uint32_t speciesFor(const Potential& potential, const std::string& element) {
  const int species = speciesOf(potential, element);
  if (species < 0)
    throw InputError("the element {} is not in the potential {}", element, potential.name);
  return species;
}

}  // namespace

AtomEditor::AtomEditor(System& system, const InitialState& initial, Dynamics& dynamics,
                       const Communicator& ranks)
    : system_(system), dynamics_(dynamics), ranks_(ranks) {
  initial_.held = initial.held;
  initial_.checksum = system.before.value().checksum;
}

std::uint64_t AtomEditor::add(Structure added, Auditor& auditor) {
  std::vector<double> masses;
  for (const StructureType& type : added.types)
    masses.push_back(system_.potential.elements[speciesFor(system_.potential, type.element)].mass);
  settleVelocities(added, masses, {}, ranks_);
  const StructureCell cell(added, system_.orientation, system_.box, ranks_);
  refuseOverlaps(added, cell, "what is added", system_.settings, {}, ranks_);

  const StructureCell::Placer place(cell, system_.box);
  std::vector<AtomState> atoms;
  for (const StructureAtom& given : added.atoms) {
    atoms.push_back(place(given));
    atoms.back().species = speciesFor(system_.potential, added.types[given.type].element);
  }
  return admit(std::move(atoms), 0, auditor);
}

std::uint64_t AtomEditor::turnOver(const Turnover& turnover, Auditor& auditor) {
  if (turnover.trials) {
    system_.settings.appliedTurns += 1;
    initial_.checksum.reset();
    disturb();
  } else if (turnover.bringBack) {
    std::vector<AtomState> atoms = takeOut(turnover.removed);
    std::ranges::for_each(atoms, turnover.bringBack);
    putIn(std::move(atoms));
  } else if (!turnover.removed.empty()) {
    remove(turnover.removed);
  }
  if (!ranks_.max(!turnover.added.empty())) return 0;

  const Box& box = system_.box;
  AtomState common{
      .species = turnover.element.empty() ? 0 : speciesFor(system_.potential, turnover.element)};
  for (const std::string& group : turnover.groups)
    common.groups |= groupBit(system_.settings.groups, group);
  std::vector<AtomState> atoms;
  bool isFar = false;
  for (const NewAtom& added : turnover.added) {
    AtomState atom = common;
    atom.id = added.number;
    atom.position = box.snap(added.place - initial_.corner);
    atom.velocity = added.velocity;
    isFar |= !Structure::reaches(atom.position);
    if (isFar) break;
    atom.position = box.splitByCell(atom.position).inside;
    atoms.push_back(wrapped(atom, box));
  }
  if (ranks_.max(isFar)) throw InputError("a new atom would lie too far from the box");
  Structure added{.atomCount = ranks_.sum(atoms.size()), .isCallers = true};
  added.idLimit = added.atomCount;
  for (const AtomState& atom : atoms)
    added.atoms.push_back({atom.id, atom.id + 1, 0, atom.position});
  refuseOverlaps(added, StructureCell(added, {}, box, ranks_), "what is added", system_.settings,
                 {}, ranks_);
  return admit(std::move(atoms), turnover.leastId, auditor);
}

std::uint64_t AtomEditor::admit(std::vector<AtomState> atoms, std::uint64_t leastId,
                                Auditor& auditor) {
  const std::uint64_t firstId = std::max(leastId, dynamics_.census({}).idLimit);
  std::vector<AtomRecord> records;
  for (AtomState& atom : atoms) {
    atom.id += firstId;
    atom.velocity = system_.settings.minimize ? Vec3{} : freePart(atom.velocity, atom.held);
    atom.origin = unwrappedPosition(atom, system_.box);
    const std::array<Vec3*, mostMemories> memories{&atom.memory0, &atom.memory1, &atom.memory2};
    for (int slot = 0; slot < mostMemories; ++slot) {
      if ((system_.settings.needs.anchors >> slot & 1) != 0)
        *memories[slot] = atom.origin + initial_.corner;
    }
    records.push_back({atom, {}});
  }
  refuseOverlaps(atoms, auditor.surroundingsOf(records), firstId, system_.settings,
                 system_.atomNames, ranks_);
  system_.atomNames.perCopy = 0;  // the new ids are in no copy of a structure
  putIn(std::move(atoms));
  return firstId;
}

void AtomEditor::remove(std::vector<std::uint64_t> ids) {
  takeOut(std::move(ids));
  if (system_.atomCount == 0) throw InputError("no atom would be left");
}

void AtomEditor::setElement(std::vector<std::uint64_t> ids, const std::string& element) {
  const std::uint32_t species = speciesFor(system_.potential, element);
  std::vector<AtomState> atoms = takeOut(std::move(ids));
  for (AtomState& atom : atoms) atom.species = species;
  putIn(std::move(atoms));
}

void AtomEditor::setCell(const std::array<Vec3, 3>& edges) {
  Structure shape;
  const std::string problem = shape.setCell(edges, 1e-10);
  if (!problem.empty()) throw InputError(problem);
  const StructureCell cell(shape, {.structure = "the new cell"}, ranks_);
  system_.orientation = cell.orientation;
  system_.enclose(cell.cell, 0, system_.box.periodic());
  requireThickEnough(system_.box, "the new cell");
  initial_.checksum.reset();
  ageAnchors(system_.settings.parts);
  disturb();
}

void AtomEditor::disturb() {
  initial_.descent.reset();
  initial_.fixesGoOn = false;
}

void AtomEditor::freeze() {
  if (initial_.freeze == Freeze{}) return;
  for (const Layer& layer : initial_.freeze.layers) {
    const Census census = dynamics_.census({{layer}});
    if (census.inLayers == 0) refuseEmptyLayer(layer, census.places.region);
  }
  initial_.held = dynamics_.census(initial_.freeze).held;
  initial_.checksum.reset();
}

std::vector<AtomState> AtomEditor::takeOut(std::vector<std::uint64_t> ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  std::vector<AtomState> atoms = dynamics_.atomsWith(ids);
  if (const std::uint64_t found = ranks_.sum(atoms.size()); found != ids.size())
    throw InputError("no atom has {} of the {} ids", ids.size() - found, ids.size());
  for (AtomState& atom : atoms) atom = wrapped(atom, system_.box);
  count(atoms, -1);
  initial_.removed = std::move(ids);
  return atoms;
}

void AtomEditor::putIn(std::vector<AtomState> atoms) {
  count(atoms, 1);
  initial_.atoms = std::move(atoms);
}

void AtomEditor::count(const std::vector<AtomState>& atoms, int sign) {
  system_.atomCount += sign * static_cast<double>(ranks_.sum(atoms.size()));
  initial_.held = initial_.held + countHeld(atoms, ranks_) * static_cast<std::uint64_t>(sign);
  initial_.checksum = initial_.checksum.value() + checksumOf(atoms, ranks_) * sign;
  disturb();
}

}  // namespace comd
