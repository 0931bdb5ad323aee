#include "api/run.hpp"

#include <algorithm>

#include "checks/table_errors.hpp"
#include "checks/totals_audit.hpp"
#include "methods/catalog/catalog.hpp"

namespace comd {
namespace {

bool isDue(std::int64_t step, std::int64_t every) { return every > 0 && step % every == 0; }

}  // namespace

Run::Run(const Config& config, System& system, const Placement& placement,
         const Instruments& instruments)
    : config_(config),
      system_(system),
      timers_(placement.backend->timers),
      setup_(makeSetup(config, system, placement.workers, placement.grid)),
      dynamics_(start(placement, instruments)),
      auditor_(setup_, methodCatalog().at(setup_.method.key).replay, *dynamics_,
               placement.backend->auditCost()),
      energy_([this] {
        if (!system_.settings.eam || system_.settings.convention != Convention::comd) return 0.0;
        return meanEnergyOutsideForces(auditor_.evaluator(), survey(), setup_.ranks);
      }),
      recorder_(config, system, setup_, outcome_) {
  setup_.initial.atoms = {};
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

Outcome Run::advance(std::int64_t steps, Observer& observer) {
  if (!outcome_.verdict.failed()) {
    try {
      if (!outcome_.first) begin(observer);
      end_ = now_.step + steps;
      loop(observer);
      observer.stepsEnded();
      if (steps > 0) auditEnd();
      checkReference();
      writeFrame();
      save();
    } catch (const CheckFailure& latest) {
      const CheckFailure failure = auditor_.earliest(latest);
      outcome_.verdict.fail(system_.atomNames.explain(failure, setup_.ranks));
      outcome_.failedRank = rankOf(failure);
    }
    recorder_.pause();
  }
  Outcome outcome = outcome_;
  energy_.judge(outcome.verdict);
  outcome.activity = dynamics_->activity();
  return outcome;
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
  now_ = dynamics_->measure();
  auditEnd();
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
    if (stepTo(nextStop(), observer) && now_.step < end_) {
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
    if (isDue(now_.step, config_.dumpEvery)) writeFrame();
    if (isDue(now_.step, config_.checkpointEvery)) save();
  }
}

/// Returns whether a rank wished to stop, in which case it may have ended sooner.
bool Run::stepTo(std::int64_t step, Observer& observer) {
  const auto timer = timers_.time(Timer::timestep);
  const Communicator::TimeLimit limit(setup_.ranks, config_.haloTimeout);
  bool stopping = false;
  for (bool last = false; !last;) {
    const std::int64_t at = dynamics_->moment().step;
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
  energy_.observe(now_);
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
  const Row row = recorder_.rowOf(now_);
  auditPressure(setup_, now_, row.temperature, row.pressure);
  if (!system_.settings.eam || setup_.precision != Precision::mixed || tablesAreRough_) return;
  if (const auto warning = resamplingWarning(setup_, auditor_.evaluator(), survey())) {
    outcome_.verdict.warn(*warning);
    tablesAreRough_ = true;
  }
}

void Run::writeFrame() {
  if (!recorder_.lacksFrame(now_.step)) return;
  const std::vector<AtomRecord> atoms = dynamics_->atoms();
  recorder_.writeFrame(now_, atoms, auditor_.checkAll(atoms));
}

void Run::save() {
  if (config_.checkpoint.empty()) return;
  // A state that is wrong or has blown up must not replace a good one.
  auditor_.settle();
  energy_.observe(now_);
  recorder_.save(now_, dynamics_->atoms(), now_.step == end_);
}

/// The same atoms every time, and enough of them for a mean.
std::vector<AtomRecord> Run::survey() {
  return dynamics_->atomsIn(Sample(0, 4096, setup_.initial.atomCount));
}

}  // namespace comd
