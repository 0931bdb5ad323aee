#include "setup/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "domain/list_schedule.hpp"
#include "domain/owners.hpp"
#include "formats/checkpoint.hpp"
#include "setup/chosen_settings.hpp"
#include "setup/held_atoms.hpp"
#include "setup/job_identity.hpp"
#include "setup/sources.hpp"
#include "setup/stage_start.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

AtomProfile profileOf(const std::vector<AtomState>& atoms, const ProfileSlices& slices,
                      const Communicator& ranks) {
  std::vector<int> counts(ProfileSlices::count);
  int* each = counts.data();
#pragma omp parallel for reduction(+ : each[:ProfileSlices::count])
  for (const AtomState& atom : atoms) {
    for (int axis = 0; axis < 3; ++axis) each[slices.of(axis, atom.position)] += 1;
  }
  ranks.sumInPlace(counts);
  return ProfileSlices::profile(counts);
}

/// A slab in the middle of the box.
AtomProfile profileOf(const System& system) {
  constexpr int profileSlices = ProfileSlices::each;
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

const Settings& System::earlier() const {
  static const Settings usual;
  return before ? before->settings : usual;
}

double System::reach() const { return ListSchedule::reach(potential.range(), skin); }

double System::neighborsPerAtom() const {
  const double share =
      4 * std::numbers::pi / 3 * std::pow(reach(), 3) / product<double>(filledSize);
  return atomCount * (box.periodic() == Axes{} ? std::min(share, 1.0) : share);  // without images
}

void System::enclose(const Triangle& filled, double vacuum, const Axes& periodic) {
  filledSize = filled.diagonal;
  Triangle cell = filled;
  cell[2] += vacuum;
  for (int k = 0; k < componentCount; ++k) {
    if (std::abs(cell[k]) <= Box::longestEdge) continue;
    throw InputError("the box is {:.6g} Angstroms long; the limit is {:g}", std::abs(cell[k]),
                     Box::longestEdge);
  }
  box = Box(cell, settings.precision, periodic);
}

void requireThickEnough(const Box& box, const std::string& what) {
  for (int axis = 0; axis < 3; ++axis) {
    if (box.edges()[axis] < Box::shortestEdge)
      throw InputError("{} is under {} Angstrom thick", what, Box::shortestEdge);
  }
}

System describeSystem(const Config& config, Inputs& inputs, const Communicator& ranks) {
  System system;
  system.initial.displacement = config.displacement;
  if (!config.restart.empty() || inputs.checkpoint) {
    startFromCheckpoint(system, config, inputs, ranks);
  } else {
    system.settings = chosenSettings({}, config);
    (config.structure.empty() ? startFromCrystal : startFromStructure)(system, config, inputs,
                                                                       ranks);
  }
  settleStage(system, config);
  system.job = identityOf(system, config);
  // A default run of any length passes through the step of the bundled figures.
  const Int3& cells = config.cells;
  if (system.job.size() == system.job.count("nSteps") && cells.x == cells.y && cells.x == cells.z)
    system.expected = bundledFigures(cells.x);
  return system;
}

System describeNext(const CheckpointHeader& before, const Config& config, Inputs& inputs,
                    const Communicator& ranks, const std::function<void(System&)>& edit) {
  System system{.settings = chosenSettings(before.settings, config, "the stage before"),
                .before = before};
  if (inputs.structure) {
    startFromStructure(system, config, inputs, ranks);
  } else {
    loadPotential(system, inputs, ranks);
    takeUpAtoms(system, before, config);
    system.initial.keepsAtoms = true;
    if (edit) edit(system);
  }
  settleStage(system, config);
  return system;
}

RunSetup makeSetup(System& system, const Communicator& ranks, const Int3& grid) {
  InitialState initial = system.initial;
  initial.atomCount = static_cast<std::uint64_t>(system.atomCount);
  AtomProfile profile;
  Region extent{{}, system.box.edges()};
  if (system.loadAtoms) {
    initial.crystal.reset();
    initial.atoms = system.loadAtoms();
    system.loadAtoms = {};
    Bounds bounds;
    for (const AtomState& atom : initial.atoms) bounds.add(atom.position);
    extent = system.box.extent(ranks.merged(bounds));
    profile = profileOf(initial.atoms, {extent}, ranks);
    initial.held = countHeld(initial.atoms, ranks);
    if (system.keysNoise && !initial.temperature)
      system.settings.stateKey = checksumOf(initial.atoms, ranks);
  } else if (initial.crystal && initial.crystal->origin.z > 0) {
    profile = profileOf(system);
  }
  const Decomposition domains(system.box, grid, profile, extent);
  if (ranks.size() > 1 && !initial.keepsAtoms)
    initial.atoms = sendToOwners(ranks, domains, initial.atoms);
  return {ranks,       domains,           system.potential, system.settings, std::move(initial),
          system.skin, system.orientation};
}

}  // namespace comd
