#include "api/run.hpp"

#include <algorithm>

#include "checks/barostat_lag.hpp"
#include "checks/table_errors.hpp"
#include "checks/totals_audit.hpp"
#include "methods/catalog/catalog.hpp"
#include "support/discard.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

bool isDue(std::int64_t step, std::int64_t every) { return every > 0 && step % every == 0; }

PlainMethod plainMethodOf(const MethodSettings& settings) {
  const MethodInfo& info = methodCatalog().at(settings.key);
  return {info.replay, info.motionEvery(settings)};
}

}  // namespace

Run::Run(const Config& config, System& system, const Placement& placement,
         const Instruments& instruments)
    : config_(config),
      system_(system),
      timers_(placement.backend->timers),
      setup_(makeSetup(config, system, placement.workers, placement.grid)),
      dynamics_(start(placement, instruments)),
      auditor_(setup_, plainMethodOf(setup_.method), *dynamics_, placement.backend->auditCost()),
      energy_([this] {
        if (!system_.settings.eam || system_.settings.convention != Convention::comd) return 0.0;
        return meanEnergyOutsideForces(auditor_.evaluator(), survey(), setup_.ranks);
      }),
      descent_(setup_),
      turn_(setup_, *dynamics_),
      recorder_(config, system, setup_, outcome_) {
  discard(setup_.initial.atoms);
  for (const std::string& warning : system.warnings) outcome_.verdict.warn(warning);
}

std::unique_ptr<Dynamics> Run::start(const Placement& placement, const Instruments& instruments) {
  AnyBackend& backend = *placement.backend;
  if (instruments.changeSetup) instruments.changeSetup(changedSetup_.emplace(setup_));
  std::unique_ptr<PairEngine> engine = backend.makePairEngine(setup_.potential, setup_.precision);
  if (instruments.wrapEngine) engine = instruments.wrapEngine(std::move(engine), system_, backend);
  return backend.start(changedSetup_ ? *changedSetup_ : setup_, std::move(engine),
                       placement.transport.get());
}

Outcome Run::open(Observer& observer) {
  return attempt([&] { begin(observer); });
}

Outcome Run::advance(std::int64_t steps, Observer& observer) {
  return attempt([&] {
    begin(observer);
    end_ = now_.step + (hasSettled() ? 0 : steps);
    loop(observer);
    observer.stepsEnded();
    if (now_.step > outcome_.first->step && steps > 0) auditEnd();
    checkReference();
    writeFrame();
    save();
  });
}

Handover Run::handover() {
  if (!outcome_.first || outcome_.verdict.failed())
    throw std::logic_error("this simulation has no sound state");
  return recorder_.handover(now_, *dynamics_);
}

Outcome Run::attempt(const std::function<void()>& work) {
  if (!outcome_.verdict.failed()) {
    try {
      work();
    } catch (const CheckFailure& latest) {
      const CheckFailure failure = auditor_.earliest(latest);
      outcome_.verdict.fail(explain(failure));
      outcome_.failedRank = rankOf(failure);
    }
    recorder_.pause();
  }
  Outcome outcome = outcome_;
  outcome.descent = dynamics_->descent();
  if (outcome.descent && !outcome.verdict.failed())
    descent_.judge(*outcome.descent, outcome.verdict);
  energy_.judge(outcome.verdict);
  turn_.judge(outcome.verdict);
  judgeLag(setup_.method, now_.lag, outcome.verdict);
  if (now_.pastTable) {
    outcome.verdict.warn(
        "a density lay past the end of the potential's table, where F was continued in a straight "
        "line");
  }
  outcome.activity = dynamics_->activity();
  return outcome;
}

/// With what may lie behind it.
std::string Run::explain(const CheckFailure& failure) const {
  std::string reason = system_.atomNames.explain(failure, setup_.ranks);
  const bool collided = failure.fault == Fault::outOfRange || failure.fault == Fault::jumped;
  if (collided && !setup_.method.meetsClosePairs()) {
    reason += "; for hard collisions, give --max-move";
  } else if (collided && system_.settings.eam) {
    reason += fmt::format("; the table of {} may not be made for atoms this close",
                          system_.potentialSource);
  }
  if (failure.fault == Fault::outOfRange && setup_.precision == Precision::mixed)
    reason += "; --precision double has far wider ranges";
  const double growth = dynamics_->status().box.volume() / system_.box.volume();
  if ((collided || failure.fault == Fault::crowded) && growth < 0.5)
    reason += fmt::format("; the box has collapsed to {:.0f}% of its volume", 100 * growth);
  return reason;
}

bool Run::hasSettled() const {
  const std::optional<Descent> descent = dynamics_->descent();
  return descent && descent->status != Descent::Status::descending;
}

void Run::watchEnergy() {
  if (now_.tensors) auditTrace(setup_, now_, now_.tensors->virial);
  if (const auto descent = dynamics_->descent()) return descent_.observe(now_, *descent);
  energy_.observe(now_);
}

/// An audit knows the rank that it faults. A check in the loop points to the atom's owner.
std::optional<int> Run::rankOf(const CheckFailure& failure) {
  const Communicator& ranks = setup_.ranks;
  if (ranks.size() == 1) return 0;
  if (failure.rank || !failure.atom) return failure.rank;
  const bool owns = std::ranges::any_of(
      dynamics_->atoms(), [&](const AtomRecord& atom) { return atom.state.id == *failure.atom; });
  const int owner = ranks.max(owns ? ranks.rank() : -1);
  return owner >= 0 ? std::optional(owner) : std::nullopt;
}

void Run::begin(Observer& observer) {
  if (outcome_.first) return;
  now_ = dynamics_->measure();
  auditEnd();
  const MethodSettings& method = setup_.method;
  if (method.key == "csvr" && now_.kinetic == 0 && now_.degreesOfFreedom > 3 &&
      std::max(method.temperature, method.temperatureAt(INT64_MAX)) > 0) {
    throw InputError(
        "--thermostat csvr scales the velocities, and the atoms are at rest: start "
        "them with -T, or use --thermostat langevin");
  }
  recorder_.open(now_, observer);
  addRow(0, observer);
  if (config_.dumpEvery > 0 && (!recorder_.hasFrames() || isDue(now_.step, config_.dumpEvery)))
    writeFrame();
}

/// What belongs to the last step is left to the caller, outside the timed loop.
void Run::loop(Observer& observer) {
  setup_.ranks.barrier();
  const auto timer = timers_.time(Timer::loop);
  double lastRowAt = 0;
  while (now_.step < end_) {
    const bool stopped = stepTo(nextStop(), observer);
    if (hasSettled()) end_ = now_.step;
    if (stopped && now_.step < end_) {
      outcome_.verdict.warn(fmt::format("{} stopped the run at step {} of {}", observer.stopCause(),
                                        now_.step, end_));
      end_ = now_.step;
    }
    if (isDue(now_.step, config_.printRate) || now_.step == end_) {
      const double seconds = timer.elapsed();
      addRow(seconds - std::exchange(lastRowAt, seconds), observer);
      if (config_.fullCheck && now_.step < end_) auditor_.checkAll(dynamics_->atoms());
    }
    if (now_.step == end_) break;
    checkReference();
    recorder_.attendToFrame();
    if (isDue(now_.step, config_.dumpEvery)) writeFrame();
    if (isDue(now_.step, config_.checkpointEvery)) save();
  }
}

/// Returns whether a rank wished to stop, in which case it may have ended sooner.
bool Run::stepTo(std::int64_t step, Observer& observer) {
  const auto timer = timers_.time(Timer::timestep);
  const Communicator::TimeLimit limit(setup_.ranks, config_.haloTimeout);
  bool stopping = false;
  for (bool last = false; !last && !hasSettled();) {
    const std::int64_t at = dynamics_->status().step;
    last = at + 1 == step || stopping;
    auditor_.beforeStep(at + 1 == end_);
    const bool wishToStop = observer.beforeStep(at);
    const std::int64_t most = std::min(step - 1 - at, auditor_.stepsUntilNeeded());
    stopping |=
        last ? dynamics_->takeStep(true, wishToStop) : dynamics_->takeSteps(most, wishToStop);
  }
  now_ = dynamics_->measure();
  return stopping;
}

/// The next step at which anything is printed, written or compared.
std::int64_t Run::nextStop() const {
  std::int64_t next = end_;
  for (const std::int64_t every : {config_.printRate, config_.dumpEvery, config_.checkpointEvery}) {
    if (every > 0) next = std::min(next, now_.step + (every - now_.step % every));
  }
  if (system_.expected && now_.step < BundledFigures::step)
    next = std::min(next, BundledFigures::step);
  return next;
}

void Run::addRow(double seconds, Observer& observer) {
  watchEnergy();
  turn_.observe(now_);
  outcome_.last = recorder_.rowOf(now_);
  if (!outcome_.first) outcome_.first = outcome_.last;
  recorder_.writeRow(*outcome_.last);
  observer.row(*outcome_.last, seconds);
}

void Run::checkReference() {
  if (!system_.expected || now_.step != BundledFigures::step) return;
  const auto [energy, checksum] = *system_.expected;
  const double total = recorder_.rowOf(now_).total;
  if (now_.checksum != checksum || !(std::abs(total - energy) < 1e-11)) {
    throw CheckFailure(
        now_.step, fmt::format("this default run has the checksum {:016x} at {:.12f} eV/atom, but "
                               "the bundled one for its size is {:016x} at {:.12f}",
                               now_.checksum, total, checksum, energy));
  }
  outcome_.matchedReference = true;
}

void Run::auditEnd() {
  if (config_.fullCheck) auditor_.checkAll(dynamics_->atoms());
  auditor_.checkEnd(now_);
  if (const auto descent = dynamics_->descent())
    auditMinimum(setup_, dynamics_->atoms(), now_, *descent);
  if (!system_.settings.eam || setup_.precision != Precision::mixed || tablesAreRough_) return;
  if (const auto warning = resamplingWarning(setup_, auditor_.evaluator(), survey())) {
    outcome_.verdict.warn(*warning);
    tablesAreRough_ = true;
  }
}

void Run::writeFrame() {
  if (!recorder_.lacksFrame(now_.step)) return;
  const Triangle virial = dynamics_->virialTensor();
  auditTrace(setup_, now_, virial);
  std::vector<AtomRecord> atoms = dynamics_->atoms();
  if (config_.fullCheck) auditor_.checkAll(atoms);
  const std::optional<Triangle> finer = auditor_.checkFrame(atoms, now_);
  recorder_.writeFrame(now_, std::move(atoms), finer.value_or(virial));
}

void Run::save() {
  if (config_.checkpoint.empty()) return;
  // A state that is wrong or has blown up must not replace a good one.
  auditor_.settle();
  watchEnergy();
  recorder_.save(now_, *dynamics_, now_.step == end_);
}

/// The same atoms every time, and enough of them for a mean.
std::vector<AtomRecord> Run::survey() {
  return dynamics_->atomsIn(Sample(0, 4096, setup_.initial.atomCount));
}

}  // namespace comd
