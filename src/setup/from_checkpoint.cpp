#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/checkpoint.hpp"
#include "setup/chosen_settings.hpp"
#include "setup/sources.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

/// Of the settings that the saved state was made for, none may be given another value.
void requireSamePhysics(const Settings& saved, const Config& config) {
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
  refuseIf(!elements.empty() && saved.elements != elements, "elements",
           fmt::format("{}", fmt::join(saved.elements, ",")));
}

}  // namespace

void startFromCheckpoint(System& system, const Config& config, const Communicator& ranks) {
  CheckpointHeader header;
  ranks.collectively([&] { header = readCheckpointHeader(config.restart); });
  requireSamePhysics(header.settings, config);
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
  system.filledSize = header.box.edges();
  system.savedSeed = header.settings.method.seed;
  system.atomNames = header.atomNames;
  system.atomCount = static_cast<double>(header.atomCount);
  system.atomSource = fmt::format("{}, at step {}", config.restart, header.step);
  const double savedTimeStep = header.settings.method.timeStep;
  system.timeOrigin = header.timeOrigin;
  if (system.settings.method.timeStep != savedTimeStep)
    system.timeOrigin = {header.step, header.timeOrigin.timeAt(header.step, savedTimeStep)};
  system.initial.step = header.step;
  system.loadAtoms = [=, path = config.restart] {
    return readCheckpointAtoms(path, header, ranks);
  };
}

}  // namespace comd
