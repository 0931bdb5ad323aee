#include "api/stage.hpp"

#include "physics/unwrapping.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

bool isDue(std::int64_t step, std::int64_t every) { return every > 0 && step % every == 0; }

}  // namespace

void refuseRestingAtoms(const RunSetup& setup) {
  const Settings& settings = setup.settings;
  if (settings.thermostat != "csvr" || setup.initial.dof().degrees() <= 3 ||
      std::max(settings.targetTemperature, settings.temperatureAt(INT64_MAX)) == 0)
    return;
  throw InputError(
      "--thermostat csvr scales the velocities, and the atoms are at rest: start "
      "them with -T, or use --thermostat langevin");
}

Stage::Stage(const System& system, const RunSetup& setup, Dynamics& dynamics, Auditor& auditor,
             Recorder& recorder, Timers& timers)
    : system_(system),
      setup_(setup),
      dynamics_(dynamics),
      auditor_(auditor),
      recorder_(recorder),
      timers_(timers),
      checks_(system, setup, dynamics, auditor, outcome_) {
  for (const std::string& warning : system.warnings) outcome_.verdict.warn(warning);
}

void Stage::open(Observer& observer) {
  if (!outcome_.first) attempt([&] { begin(observer); });
}

void Stage::advance(std::int64_t steps, Observer& observer) {
  attempt([&] {
    if (!outcome_.first) begin(observer);
    const std::int64_t start = now_.step;
    end_ = start + (hasSettled() ? 0 : steps);
    loop(observer);
    observer.stepsEnded();
    if (now_.step > start) checks_.atEnd(now_);
    checks_.atPause(now_);
    writeFrame();
    save();
  });
}

Outcome Stage::outcome() const {
  Outcome outcome = outcome_;
  outcome.descent = stepper_.descent();
  outcome.activity = dynamics_.activity();
  checks_.judge(now_, outcome.verdict);
  return outcome;
}

void Stage::requireSound() const {
  if (outcome_.failure) throw outcome_.failure->reworded(outcome().verdict.reasons());
}

CheckpointHeader Stage::header() const {
  requireSound();
  return {.settings = system_.settings,
          .potentialFingerprint = system_.potential.fingerprint,
          .box = now_.box,
          .step = now_.step,
          .timeOrigin = dynamics_.status().clock,
          .atomCount = now_.atoms,
          .checksum = now_.checksum,
          .atomNames = {system_.atomNames.first, system_.atomNames.perCopy},
          .orientation = system_.orientation,
          .holdsAtoms = setup_.initial.dof().holdsAny(),
          .frozen = system_.frozen,
          .descent = stepper_.descent(),
          .lag = now_.lag};
}

SavedState Stage::state() const {
  SavedState state{header(), dynamics_.states()};
  for (AtomState& atom : state.atoms) atom = wrapped(atom, now_.box);
  return state;
}

CheckedAtoms Stage::checkedAtoms() {
  CheckedAtoms atoms;
  attempt([&] { atoms = checks_.checkedAtoms(now_, false); });
  requireSound();
  return atoms;
}

void Stage::attempt(const std::function<void()>& work) {
  if (outcome_.failure) return;
  try {
    work();
  } catch (const CheckFailure& failure) {
    checks_.fail(failure);
  }
  recorder_.pause(outcome_);
}

void Stage::begin(Observer& observer) {
  now_ = stepper_.measure();
  checks_.atStart(now_);
  if (now_.kinetic == 0) refuseRestingAtoms(setup_);
  recorder_.open(now_, observer, outcome_.verdict);
  end_ = now_.step;
  addRow(0, observer);
  if (settings_.dumpEvery > 0 && (!recorder_.hasFrames() || isDue(now_.step, settings_.dumpEvery)))
    writeFrame();
}

/// What belongs to the last step is left to the caller, outside the timed loop.
void Stage::loop(Observer& observer) {
  setup_.ranks.barrier();
  const auto timer = timers_.time(Timer::loop);
  double lastRowAt = 0;
  while (now_.step < end_) {
    const bool stopped = stepTo(nextPause(), observer);
    if (hasSettled()) end_ = now_.step;
    if (stopped && now_.step < end_) {
      if (const auto cause = observer.stopCause())
        outcome_.verdict.warn(
            fmt::format("{} stopped the run at step {} of {}", *cause, now_.step, end_));
      end_ = now_.step;
    }
    if (isDue(now_.step, settings_.printRate) || now_.step == end_) {
      const double seconds = timer.elapsed();
      addRow(seconds - std::exchange(lastRowAt, seconds), observer);
    }
    if (now_.step == end_) break;
    checks_.atPause(now_);
    recorder_.attendToFrame();
    if (isDue(now_.step, settings_.dumpEvery)) writeFrame();
    if (isDue(now_.step, settings_.checkpointEvery)) save();
  }
}

/// Returns whether a rank wished to stop, in which case it may have ended sooner.
bool Stage::stepTo(std::int64_t step, Observer& observer) {
  const auto timer = timers_.time(Timer::timestep);
  const Communicator::TimeLimit limit(setup_.ranks, settings_.haloTimeout);
  bool stopping = false;
  for (bool last = false; !last && !hasSettled();) {
    const std::int64_t at = dynamics_.status().step;
    last = at + 1 == step || stopping;
    auditor_.beforeStep(at + 1 == end_);
    const bool wishToStop = observer.beforeStep(at);
    const std::int64_t most = std::min(step - 1 - at, auditor_.stepsUntilNeeded());
    stopping |= last ? stepper_.takeStep(true, wishToStop) : stepper_.takeSteps(most, wishToStop);
  }
  now_ = stepper_.measure();
  return stopping;
}

/// The next step at which anything is printed, written or compared.
std::int64_t Stage::nextPause() const {
  std::int64_t next = end_;
  for (const std::int64_t every :
       {settings_.printRate, settings_.dumpEvery, settings_.checkpointEvery}) {
    if (every > 0) next = std::min(next, now_.step + (every - now_.step % every));
  }
  if (system_.expected && now_.step < BundledFigures::step)
    next = std::min(next, BundledFigures::step);
  return next;
}

bool Stage::hasSettled() const {
  const std::optional<Descent> descent = stepper_.descent();
  return descent && descent->status != Descent::Status::descending;
}

void Stage::addRow(double seconds, Observer& observer) {
  checks_.atRow(now_);
  outcome_.last = Row(now_, system_.orientation);
  if (!outcome_.first) outcome_.first = outcome_.last;
  recorder_.writeRow(*outcome_.last);
  observer.row(*outcome_.last, seconds);
  if (settings_.fullCheck && now_.step < end_) auditor_.checkAll(dynamics_.atoms());
}

void Stage::writeFrame() {
  if (!recorder_.lacksFrame(now_.step)) return;
  auto [atoms, virial] = checks_.checkedAtoms(now_, true);
  recorder_.writeFrame(now_, std::move(atoms), virial);
}

void Stage::save() {
  if (settings_.checkpoint.empty()) return;
  checks_.beforeSaving(now_);
  recorder_.save(state(), now_.step == end_);
}

}  // namespace comd
