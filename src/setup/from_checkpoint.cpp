#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/checkpoint.hpp"
#include "setup/sources.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

/// The saved settings, with those that may be changed taken from the command line.
Settings resumedSettings(Settings saved, const Options& options) {
  const auto typed = [&](const char* flag) { return options.given.contains(flag); };
  const auto mustMatch = [&](const char* flag, bool same, std::string_view was) {
    if (typed(flag) && !same)
      throw InputError("--{}: {} was made with {}", flag, options.restart, was);
  };
  const std::string potential = saved.eam ? "EAM" : pairPotentials().at(saved.pair).name;
  mustMatch("doeam", saved.eam, potential);
  mustMatch("pair", !saved.eam && saved.pair == options.pair, potential);
  mustMatch("precision", saved.precision == options.precision, nameOf(saved.precision));
  mustMatch("convention", saved.convention == options.convention, nameOf(saved.convention));
  mustMatch("elements", saved.elements == options.elements,
            fmt::format("{}", fmt::join(saved.elements, ",")));

  if (typed("potDir")) saved.potDir = options.potDir;
  if (typed("potName") || typed("potType")) saved.potName = options.potName;
  if (typed("dt")) saved.timeStep = options.timeStep;

  Thermostat& thermostat = saved.thermostat;
  const bool wasOn = thermostat.damping > 0;
  if (!(typed("thermostat") ? options.langevin : wasOn)) {
    if (typed("damping") || typed("target-temp"))
      throw InputError("--damping and --target-temp need --thermostat langevin");
    thermostat = {};
    return saved;
  }
  if (!wasOn && !options.targetTemperature) {
    throw InputError("{} was made without a thermostat: give --target-temp too", options.restart);
  }
  if (!wasOn || typed("damping")) thermostat.damping = options.damping;
  thermostat.temperature = options.targetTemperature.value_or(thermostat.temperature);
  return saved;
}

}  // namespace

void startFromCheckpoint(System& system, const Options& options, const Communicator& ranks) {
  CheckpointHeader header;
  ranks.together([&] { header = readCheckpointHeader(options.restart); });
  system.settings = resumedSettings(header.settings, options);
  try {
    loadPotential(system, ranks);
  } catch (const InputError& error) {
    throw InputError("{} ({} names that potential; say with -d and -p where it is now)",
                     error.what(), options.restart);
  }
  if (system.potential.fingerprint != header.potentialFingerprint) {
    throw InputError("{} was made with a different potential than {}", options.restart,
                     system.potentialSource);
  }
  system.enclose(header.box, 0);
  system.atomCount = static_cast<double>(header.atomCount);
  system.atomSource = fmt::format("{}, at step {}", options.restart, header.step);
  system.startTime = header.time;
  system.initial.step = header.step;
  system.loadAtoms = [=, path = options.restart] {
    return readCheckpointAtoms(path, header, ranks);
  };
}

}  // namespace comd
