#include "api/study.hpp"

#include <fmt/ranges.h>

#include "support/errors.hpp"

namespace comd {
namespace {

void refuseCrystalFlags(const Config& config) {
  Names clashes;
  for (const char* name :
       {"structure", "restart", "nx", "ny", "nz", "lat", "lattice", "composition"}) {
    if (config.given.contains(name)) clashes.emplace_back(name);
  }
  if (!clashes.empty())
    throw InputError("{} cannot be combined with atoms", fmt::join(clashes, ", "));
}

Config lastingPart(const Config& config) {
  return config.only({Scope::output, Scope::file, Scope::machine});
}

Config ofKind(const Config& config, bool minimizes) {
  return config.only({minimizes ? Scope::minimizing : Scope::dynamics, Scope::eitherKind});
}

Config withoutFiles(const Config& config) {
  Config rest = config.only({Scope::potential, Scope::start, Scope::dynamics, Scope::minimizing,
                             Scope::eitherKind, Scope::anyStage, Scope::output, Scope::machine});
  rest.minimize = config.minimize;
  return rest;
}

}  // namespace

Study::Study(Config first, std::shared_ptr<const Structure> atoms, const Communicator& ranks,
             const Caller& caller)
    : Study(Memory{first, {}, first.temperature, {.keepsAll = true, .structure = std::move(atoms)}},
            ranks, caller) {}

Study::Study(Memory memory, const Communicator& ranks, const Caller& caller)
    : memory_(std::move(memory)), ranks_(ranks), caller_(caller) {
  if (memory_.hasBegun) {
    simulation_.emplace(lastingPart(memory_.first), ranks_, Instruments{}, caller_,
                        std::exchange(memory_.inputs, {}));
    return;
  }
  if (memory_.inputs.structure && memory_.inputs.structure->isCallers) {
    refuseCrystalFlags(memory_.first);
    memory_.first.structure = callersAtoms;
  }
  // What only time steps would refuse must wait for the first call, which may be a minimisation.
  try {
    describeStart(firstConfig(memory_.inEffect.minimize));
  } catch (const AtomsOverlap& overlap) {
    if (!overlap.canBeParted) throw;
    describeStart(firstConfig(true));
  } catch (const UnmatchedTarget&) {
    describeStart(firstConfig(true));
  }
}

Study::Memory Study::memory() {
  Memory memory{withoutFiles(memory_.first), withoutFiles(memory_.inEffect), memory_.drawnFor,
                memory_.inputs, memory_.hasBegun};
  if (!memory.hasBegun) return memory;
  SavedState state = simulation().state();
  copySettings(Scope::file, {}, state.header.settings);
  memory.inputs = simulation().inputs();
  memory.inputs.checkpoint = std::make_shared<const SavedState>(std::move(state));
  return memory;
}

Simulation& Study::simulation() {
  if (!simulation_) describeStart(memory_.inEffect);
  return simulation_.value();
}

void Study::markBegun() {
  memory_.hasBegun = true;
  memory_.inputs = {};
}

/// The one before goes first, to free its device.
void Study::describeStart(const Config& config) {
  simulation_.reset();
  Config unwrapping = config;
  unwrapping.unwraps = true;
  memory_.inputs =
      simulation_.emplace(unwrapping, ranks_, Instruments{}, caller_, memory_.inputs).inputs();
  memory_.inEffect = config;
}

Config Study::firstConfig(std::optional<bool> minimizes) const {
  const Config& first = memory_.first;
  Config config = first.only({Scope::potential, Scope::start, Scope::anyStage})
                      .then(lastingPart(first))
                      .then(ofKind(first, minimizes.value_or(false)));
  config.minimize = minimizes;
  return config;
}

/// The simulation has the method so far. A stage of the other kind starts from the first Config.
Config Study::nextConfig(bool minimizes, const Config& given, bool draws) {
  const Config& first = memory_.first;
  const Settings& present = simulation().system().settings;
  Config next =
      minimizes == present.minimize.has_value() ? given : ofKind(first, minimizes).then(given);
  next.minimize = minimizes;
  if (!draws) {
    next.temperature.reset();
    next.given.erase("temp");
  }
  if (minimizes || next.targetTemperature) return next;

  const bool asksForThermostat = next.thermostat ? next.thermostat != "none"
                                                 : next.pressure.value_or(std::nullopt).has_value();
  if (present.damping > 0 && next.thermostat != "none") {
    next.targetTemperature = given.temperature;
  } else if (asksForThermostat && !next.temperature) {
    for (const auto& kelvin : {first.temperature, first.targetTemperature, given.temperature}) {
      if (kelvin) next.targetTemperature = kelvin;
    }
  }
  return next;
}

bool Study::asksNothingNew(const Config& given) const {
  const Config& inEffect = memory_.inEffect;
  if (given.stopDrift || !inEffect.covers(given)) return false;
  if (!memory_.hasBegun) return !inEffect.finalTemperature;  // a ramp needs the first call's length
  const std::optional<double> target =
      given.targetTemperature ? given.targetTemperature : given.temperature;
  return !target || inEffect.targetTemperature.value_or(*target) == *target;
}

void Study::entered(const Config& config) {
  if (config.temperature) memory_.drawnFor = config.temperature;
  memory_.first = memory_.first.then(lastingPart(config));
  memory_.inEffect = lastingPart(memory_.first).then(config);
}

/// A dump that is named again has the interval and the columns that it had.
Config Study::withPausedDump(const Config& given) {
  const Settings& present = simulation().system().settings;
  if (given.dump == "" && !present.dump.empty()) {
    Config& paused = pausedDumps_[present.dump];
    paused = {.dumpFormat = present.dumpFormat, .dumpColumns = present.dumpColumns};
    if (present.dumpEvery > 0) paused.dumpEvery = present.dumpEvery;
  }
  const auto paused = pausedDumps_.find(given.dump.value_or(""));
  return paused != pausedDumps_.end() && present.dump.empty() ? paused->second.then(given) : given;
}

Outcome Study::prepare(bool minimizes, std::int64_t steps, Config given, Observer& observer) {
  const bool begins = minimizes || steps > 0 || !Config{}.covers(given);
  given = withPausedDump(given);
  const bool sameKind = minimizes == simulation().system().settings.minimize.has_value();
  const bool isNew = !sameKind || !asksNothingNew(given);
  if (isNew && memory_.hasBegun) {
    Config next = nextConfig(minimizes, given,
                             minimizes || !sameKind || given.temperature != memory_.drawnFor);
    next.steps = steps;
    simulation().change(next);
    entered(next);
    memory_.inEffect = memory_.inEffect.then(given.only({Scope::dynamics}));
  }
  const Config before = memory_.hasBegun ? Config{} : memory_.inEffect;
  try {
    if (isNew && !memory_.hasBegun)
      describeStart(firstConfig(minimizes).then(given).then({.steps = steps}));
    Outcome outcome = simulation().open(observer);
    if (isNew && !memory_.hasBegun) entered(Config(memory_.inEffect));
    if (begins && !outcome.failure) markBegun();
    return outcome;
  } catch (const InputError&) {
    if (memory_.hasBegun) throw;
    simulation_.reset();
    memory_.inEffect = before;
    throw;
  }
}

Outcome Study::run(std::int64_t steps, Observer& observer, bool pauses) {
  Outcome outcome = simulation().run(steps, observer, pauses);
  // Naming a file again then retries it.
  if (!outcome.failedWrites.empty()) memory_.inEffect.thermo = memory_.inEffect.dump = std::nullopt;
  return outcome;
}

void Study::replaceAtoms(std::shared_ptr<const Structure> atoms) {
  simulation().now();
  const auto moves = [](const StructureAtom& atom) { return atom.motion != Vec3{}; };
  const bool minimizes = simulation().system().settings.minimize &&
                         !ranks_.max(std::ranges::any_of(atoms->atoms, moves));
  Config next = memory_.first.only({Scope::potential}).then(nextConfig(minimizes, {}, false));
  next.structure = callersAtoms;
  if (atoms->motion == Structure::Motion::none && !minimizes)
    next.temperature = memory_.first.initialTemperature();
  simulation().replaceAtoms(std::move(atoms), next);
  entered(next);
  markBegun();
}

}  // namespace comd
