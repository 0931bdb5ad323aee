#include "api/simulation.hpp"

#include <cmath>

#include "parallel/card.hpp"
#include "setup/edits.hpp"
#include "setup/file_plan.hpp"
#include "setup/sources.hpp"
#include "support/discard.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

void requireDistinctFiles(const Config& config, const System& system, const Communicator& ranks) {
  ranks.collectively([&] {
    if (ranks.isRoot()) refuseOverwriting(config, system);
  });
}

bool startsAtRest(const RunSetup& setup, double kineticBefore) {
  const InitialState& initial = setup.initial;
  if (initial.temperature) return initial.temperature == 0;
  const auto moves = [](const AtomState& atom) { return atom.velocity != Vec3{}; };
  return !(initial.keepsAtoms && kineticBefore > 0) &&
         !setup.ranks.max(std::ranges::any_of(initial.atoms, moves));
}

}  // namespace

Simulation::Simulation(Config config, const Communicator& ranks, Instruments instruments,
                       Caller caller, Inputs inputs)
    : config_(std::move(config)),
      instruments_(std::move(instruments)),
      caller_(std::move(caller)),
      ranks_(ranks.split(0)),
      inputs_(std::move(inputs)),
      system_(describeSystem(config_, inputs_, ranks_)) {
  requireDistinctFiles(config_, system_, ranks_);
  takePlace();
  onCard_.reset();
}

Simulation::~Simulation() {
  if (placement_) onCard_.emplace(*placement_, std::nothrow);
}

void Simulation::takePlace() {
  Placement& placement = placement_.emplace(place(system_, caller_, config_.planOnly, ranks_));
  std::string refusal;
  try {
    // A structure's atoms are shared among the ranks that read it.
    if (works() && placement.sleepers > 0)
      system_ = describeSystem(config_, inputs_, placement.workers);
    if (works()) {
      chooseSkin(system_, placement);
      placement.memory = MemoryPlan(system_, placement.grid, placement.backend->listMemory());
      if (!config_.planOnly) chooseHaloTransport(system_, placement, instruments_.wrapTransport);
    }
  } catch (const InputError& error) {
    refusal = error.what();
  }
  if (ranks_.maxAsleep(refusal.empty() ? 0 : 1) != 0)
    throw InputError("{}", ranks_.firstNonEmpty(refusal));
}

/// The first call makes the atoms.
Stage& Simulation::stage() {
  if (stage_) return *stage_;
  if (!works() || config_.planOnly) throw std::logic_error("this simulation cannot run here");
  requireWritableOutputs(config_, placement().workers);
  beginStage(makeSetup(system_, placement().workers, placement().grid));
  return *stage_;
}

Stage& Simulation::soundStage() {
  Observer silent;
  stage().open(silent);
  stage_->requireSound();
  return *stage_;
}

void Simulation::beginStage(RunSetup setup) {
  stage_.reset();
  beginDynamics(std::move(setup));
  if (instruments_.wrapGauges) wrappedGauges_ = instruments_.wrapGauges(dynamics_->gauges());
  if (instruments_.wrapTrials) wrappedTrials_ = instruments_.wrapTrials(*dynamics_);
  const PartMachines machines{wrappedGauges_ ? *wrappedGauges_ : dynamics_->gauges(),
                              wrappedTrials_ ? *wrappedTrials_ : dynamics_->trials()};
  stage_ = std::make_unique<Stage>(system_, *setup_, *dynamics_, *auditor_, *recorder_,
                                   placement().backend->timers, machines,
                                   [this](const Turnover& turnover) { turnOver(turnover); });
}

void Simulation::beginDynamics(RunSetup setup) {
  AnyBackend& backend = *placement().backend;
  const bool keepsTables = dynamics_ && setup.potential.hasTablesOf(setup_.value().potential);
  RunSetup& now = (setup_ = std::move(setup)).value();  // in place: the back end refers to it
  RunSetup& given = instruments_.changeSetup ? (changedSetup_ = now).value() : now;
  if (instruments_.changeSetup) instruments_.changeSetup(given);
  if (!recorder_) recorder_.emplace(now, !config_.restart.empty(), config_.report);
  std::unique_ptr<PairEngine> engine;  // first, so that its tables always lie in the same place
  if (!keepsTables) engine = backend.makePairEngine(now.potential, now.settings.precision);
  if (!dynamics_) {
    dynamics_ = backend.makeDynamics(given, placement().transport.get());
    auditor_ = std::make_unique<Auditor>(now, *dynamics_, backend.auditCost());
  }
  if (engine && instruments_.wrapEngine)
    engine = instruments_.wrapEngine(std::move(engine), system_, backend);
  dynamics_->beginStage(std::move(engine));

  // The back end has the atoms now.
  discard(now.initial.atoms);
  discard(system_.initial.atoms);
  inputs_.structure.reset();
  inputs_.checkpoint.reset();
}

Outcome Simulation::run(std::int64_t steps, Observer& observer, bool pauses) {
  const OnCard onCard(placement());
  {
    const auto timer = placement().backend->timers.time(Timer::total);
    stage().advance(steps, observer, pauses);
  }
  Outcome outcome = stage_->outcome();
  if (!placement().warning.empty()) outcome.verdict.warn(placement().warning);
  return outcome;
}

Outcome Simulation::run(std::int64_t steps) {
  Observer silent;
  return run(steps, silent);
}

Outcome Simulation::benchmark(std::int64_t steps, Observer& observer, bool pauses) {
  Placement& where = placement_.value();
  const OnCard onCard(where);
  const EnergyMeter meter(where.location.uuid);
  if (stage_) where.backend->restartTimers();
  Outcome outcome = run(steps, observer, pauses);
  where.location.model = where.backend->hardware();  // which has now chosen its kernels
  outcome.takeStock(where.workers, *where.backend);
  const bool counts = where.firstOnCard || where.location.uuid.empty();
  const double joules = where.workers.sum(counts ? meter.joules().value_or(NAN) : 0);
  if (!std::isnan(joules)) outcome.joules = joules;
  return outcome;
}

Outcome Simulation::open(Observer& observer) {
  const OnCard onCard(placement());
  stage().open(observer);
  return stage_->outcome();
}

void Simulation::change(const Config& config) {
  for (const Scope scope : {Scope::potential, Scope::start}) {
    if (const Names labels = config.labelsIn(scope); !labels.empty())
      throw InputError("{} can only be given at the start", labels.front());
  }
  edit(config, {}, [](AtomEditor& editor) { editor.freeze(); });
}

void Simulation::replaceAtoms(std::shared_ptr<const Structure> atoms, const Config& config) {
  const OnCard onCard(placement());
  const CheckpointHeader before = soundStage().header();
  Inputs inputs = inputs_;
  inputs.structure = std::move(atoms);
  enter(describeNext(before, config, inputs, placement().workers), config);
  inputs_.lastPotential = std::move(inputs.lastPotential);
}

void Simulation::resume(const CheckpointHeader& header) {
  const OnCard onCard(placement());
  soundStage();
  enter(following(header, {}, {}, [](AtomEditor& editor) { editor.disturb(); }), config_);
}

void Simulation::resume(std::shared_ptr<const SavedState> state) {
  const OnCard onCard(placement());
  soundStage();
  inputs_.checkpoint = std::move(state);
  enter(describeSystem(config_, inputs_, placement().workers), config_);
}

std::uint64_t Simulation::addAtoms(const Structure& atoms) {
  Names elements;
  for (const StructureType& type : atoms.types) elements.push_back(type.element);
  std::uint64_t firstId = 0;
  edit({}, elements, [&](AtomEditor& editor) { firstId = editor.add(atoms, *auditor_); });
  return firstId;
}

void Simulation::removeAtoms(const std::vector<std::uint64_t>& ids) {
  edit({}, {}, [&](AtomEditor& editor) { editor.remove(ids); });
}

void Simulation::setElement(const std::vector<std::uint64_t>& ids, const std::string& element) {
  edit({}, {element}, [&](AtomEditor& editor) { editor.setElement(ids, element); });
}

void Simulation::setCell(const std::array<Vec3, 3>& edges) {
  edit({}, {}, [&](AtomEditor& editor) { editor.setCell(edges); });
}

void Simulation::edit(const Config& config, const Names& elements, const Work& work) {
  const OnCard onCard(placement());
  enter(following(soundStage().header(), config, elements, work), config);
}

/// The `elements` join those in use.
System Simulation::following(CheckpointHeader before, const Config& config, const Names& elements,
                             const Work& work) {
  before.settings.elements.insert(before.settings.elements.end(), elements.begin(), elements.end());
  const Communicator ranks = placement().workers;
  System next = describeNext(before, config, inputs_, ranks, [&](System& system) {
    AtomEditor editor(system, setup_.value().initial, *dynamics_, ranks);
    work(editor);
  });
  const InitialState& initial = next.initial;
  if (initial.temperature || initial.removesRigidMotion ||
      (next.settings.stopsAtoms() && !before.descent))
    next.initial.checksum.reset();  // the back end gives the atoms their velocities
  return next;
}

void Simulation::enter(System next, const Config& config) {
  if (!config.labelsIn(Scope::file).empty()) {
    requireDistinctFiles(config, next, placement().workers);
    requireWritableOutputs(config, placement().workers);
  }
  std::optional<OnCard> onAnyCard;
  if (!agreeOn(Scope::machine, next.settings, system_.settings)) {
    onAnyCard.emplace();
    changeMachine(config.only({Scope::machine}));
  }
  RunSetup setup = adopt(std::move(next));
  config_ = config;
  beginStage(std::move(setup));
}

/// If it is refused, nothing has changed.
RunSetup Simulation::adopt(System next) {
  Placement& placement = placement_.value();
  const Int3 grid = refit(next, placement);
  RunSetup setup = makeSetup(next, placement.workers, grid);
  if (startsAtRest(setup, stage_->now().kinetic)) refuseRestingAtoms(setup);
  placement.grid = grid;
  system_ = std::move(next);
  return setup;
}

/// The atoms wait on the host, so that the old back end is gone before the new one is planned.
void Simulation::changeMachine(const Config& machine) {
  if (placement().workers.size() < ranks_.size())
    throw InputError("the machine's settings cannot change while ranks sleep");
  const auto state = std::make_shared<const SavedState>(stage_->state());
  const auto moveTo = [&](const Config& config) {
    stage_.reset();
    auditor_.reset();
    dynamics_.reset();
    placement_.reset();
    config_ = config;
    inputs_.checkpoint = state;
    caller_.sharesGpus = true;
    system_ = describeSystem(config_, inputs_, ranks_);
    takePlace();
    soundStage();
  };
  try {
    moveTo(machine);
  } catch (const InputError&) {
    moveTo({});
    throw;
  }
}

const Measurement& Simulation::now() {
  const OnCard onCard(placement());
  return soundStage().now();
}

Triangle Simulation::virial() {
  const OnCard onCard(placement());
  return soundStage().virial();
}

CheckpointHeader Simulation::header() {
  const OnCard onCard(placement());
  return soundStage().header();
}

SavedState Simulation::state() {
  const OnCard onCard(placement());
  return soundStage().state();
}

CheckedAtoms Simulation::checkedAtoms() {
  const OnCard onCard(placement());
  return soundStage().checkedAtoms();
}

void Simulation::save(const std::string& path) {
  const Communicator& ranks = placement().workers;
  const SavedState saved = state();
  requireDistinctFiles(config_.then({.checkpoint = path}), system_, ranks);
  requireWritableCheckpoint(path, ranks);
  writeCheckpoint(path, saved, ranks);
}

}  // namespace comd
