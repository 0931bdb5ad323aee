#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/checkpoint.hpp"
#include "formats/frame.hpp"
#include "physics/unwrapping.hpp"
#include "setup/chosen_settings.hpp"
#include "setup/held_atoms.hpp"
#include "setup/kept_input.hpp"
#include "setup/sources.hpp"
#include "setup/stage.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

/// Of the settings that the saved state was made for, none may be given another value.
void requireSamePhysics(const CheckpointHeader& header, const Config& config) {
  const Settings& saved = header.settings;
  const auto refuseIf = [&](bool differs, const char* setting, std::string_view was) {
    if (differs) throw InputError("--{}: {} was made with {}", setting, config.restart, was);
  };
  std::vector<std::string> elements = withoutRepeats(config.elements);
  std::erase(elements, "NULL");  // LAMMPS's word for a type without atoms
  const std::string potential = saved.eam ? "EAM" : pairPotentials().at(saved.pair).name;
  refuseIf(config.eam && !saved.eam, "doeam", potential);
  refuseIf(config.pair && (saved.eam || saved.pair != config.pair), "pair", potential);
  refuseIf(config.precision && saved.precision != config.precision, "precision",
           nameOf(saved.precision));
  refuseIf(config.convention && saved.convention != config.convention, "convention",
           nameOf(saved.convention));
  refuseIf(config.periodic && header.box.periodic() != config.periodic, "periodic",
           nameOf(header.box.periodic()));
  refuseIf(!elements.empty() && saved.elements != elements, "elements",
           fmt::format("{}", fmt::join(saved.elements, ",")));
}

CheckpointHeader headerInFile(const std::string& path, const Communicator& ranks) {
  CheckpointHeader header;
  ranks.collectively([&] { header = readCheckpointHeader(path); });
  return header;
}

/// Null if the atoms are to stay in their file until they are needed.
std::shared_ptr<const SavedState> stateInMemory(const Config& config, const Communicator& ranks) {
  if (config.handover || !config.keptInput) return config.handover;
  std::shared_ptr<const SavedState>& kept = config.keptInput->checkpoint;
  if (!kept) {
    const CheckpointHeader header = headerInFile(config.restart, ranks);
    kept = std::make_shared<const SavedState>(
        SavedState{header, readCheckpointAtoms(config.restart, header, ranks)});
  }
  return kept;
}

}  // namespace

void carryOn(System& system, const CheckpointHeader& header) {
  MethodSettings& method = system.settings.method;
  system.saved = header.settings.method;
  system.initial.step = header.step;
  system.initial.clock = header.timeOrigin;
  system.initial.lag = header.lag;
  if (method.timeStep != system.saved.timeStep)
    system.initial.clock = {header.step,
                            header.timeOrigin.timeAt(header.step, system.saved.timeStep)};
  if (method.straining && system.box.cell() != header.box.cell()) method.straining->firstCell = {};
  // The barostat goes by the volume that it began with, which says nothing of another sample.
  const bool sameSample = system.box.cell() == header.box.cell() &&
                          system.atomCount == static_cast<double>(header.atomCount);
  if (method.pressureControl && !sameSample) {
    const double growth =
        system.box.volume() / product<double>(method.pressureControl->firstCell.diagonal);
    if (growth > 1.5 || growth < 1 / 1.5) method.pressureControl->firstCell = system.box.cell();
  }
}

void startFromCheckpoint(System& system, const Config& config, const Communicator& ranks) {
  const std::shared_ptr<const SavedState> state = stateInMemory(config, ranks);
  const CheckpointHeader header = state ? state->header : headerInFile(config.restart, ranks);
  requireSamePhysics(header, config);
  system.settings = chosenSettings(header.settings, config);
  system.settings.elements = header.settings.elements;
  try {
    loadPotential(system, ranks);
  } catch (const InputError& error) {
    throw InputError("{} ({} names that potential; say with -d and -p where it is now)",
                     error.what(), config.restart);
  }
  if (system.potential.fingerprint != header.potentialFingerprint) {
    throw InputError("{} was made with a different potential than {}", config.restart,
                     system.potentialSource);
  }
  system.box = header.box;
  system.orientation = header.orientation;
  system.filledSize = header.box.edges();
  system.atomNames = header.atomNames;
  system.atomCount = static_cast<double>(header.atomCount);
  system.atomSource = fmt::format("{}, at step {}", config.restart, header.step);
  carryOn(system, header);
  const MethodSettings& method = system.settings.method;
  InitialState& initial = system.initial;
  initial.hasOrigins = header.settings.msd;

  // The same layers again are those that the atoms started in, and are not looked for anew.
  Config holding = config;
  if (!config.release) {
    system.frozen = header.frozen;
    std::erase_if(holding.freeze, [&](const Layer& layer) {
      return std::ranges::count(header.frozen, layer.text) > 0;
    });
  }
  if (method.minimize && holding.freeze.empty() && !config.release)
    initial.descent = header.descent;
  if (config.temperature && !header.descent && !config.handover) {
    throw InputError(
        "--restart cannot be combined with -T (--temp): the checkpoint holds the velocities");
  }
  if (!method.minimize && (config.temperature || (header.descent && method.damping > 0)))
    initial.temperature = config.temperature.value_or(method.temperature);

  const bool stops = header.descent && !method.minimize;
  system.loadAtoms = [=, path = config.restart, isHandover = config.handover != nullptr,
                      holder = Holder(holding, ranks)] {
    std::vector<AtomState> atoms = state ? state->atoms : readCheckpointAtoms(path, header, ranks);
    if (stops) {
      for (AtomState& atom : atoms) atom.velocity = {};
    }
    holder.apply(atoms, [&](std::size_t k) {
      return header.orientation.toFile(isHandover ? unwrappedPosition(atoms[k], header.box)
                                                  : insideCell(header.box, atoms[k].position));
    });
    return atoms;
  };
}

}  // namespace comd
