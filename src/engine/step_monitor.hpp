// Every sweep over the atoms goes through here, so that each force is checked as it is used
// (checks/tallies.hpp). What a step's sweep finds is merged over the ranks while the next forces
// are computed.
#pragma once

#include <optional>

#include "checks/tallies.hpp"
#include "domain/run_setup.hpp"
#include "engine/state.hpp"
#include "engine/step_control.hpp"

namespace comd {

/// Checks one run of atoms for each item, and hands it to `work`.
template <std::size_t Length, class Work>
struct CheckedSweep {
  AtomView atoms;
  std::size_t count;
  StepClock clock;
  Expectation expected;
  Work work;

  std::size_t runs() const { return (count + Length - 1) / Length; }

  template <class Tally>
  COMD_INLINE void operator()(std::size_t k, Tally& tally) const {
    (*this)(k, tally, clock);
  }
  template <class Tally>
  COMD_INLINE void operator()(std::size_t k, Tally& tally, const StepClock& now) const {
    const AtomRun run{k * Length, Length == 1 ? 1 : lesser(Length, count - k * Length)};
    const Expectation expectedNow{now.stamp, expected.hasEarlierPass, expected.forceGrid};
    const bool sound = tally.inspect(atoms, run, expectedNow);
    work(atoms, run, now.step, tally);
    if (!sound) tally.diagnose(atoms, run, expectedNow);
  }
};

struct LeaveAlone {
  COMD_INLINE void operator()(const AtomView& /*atoms*/, AtomRun /*run*/, std::int64_t /*step*/,
                              StepTally& /*tally*/) const {}
};

template <Backend B>
class StepMonitor {
 public:
  StepMonitor(B& backend, const State& state, const RunSetup& setup)
      : backend_(backend), state_(state), setup_(setup), reduction_(backend) {}

  /// A method's one sweep of a step. `work(atoms, run, step, tally)` moves a run of atoms, and
  /// tells the tally how far they have come since the lists were built.
  template <class Work>
  void sweep(const Work& work) {
    const auto timer = backend_.timers.time(Timer::position);
    const auto checked = checkedSweep(work);
    if constexpr (RunsAhead<B>) {
      if (batch_ != nullptr) return backend_.sweepInBatch(batch_, checked);
    }
    reduction_.start(checked.runs(), checked);
  }

  /// Until `judgeBatch`, sweeps go by this record in the back end's memory, and report to it.
  void joinBatch(BatchRecord* batch) { batch_ = batch; }
  BatchRecord* batch() const { return batch_; }
  /// Takes that record once it has halted, and throws CheckFailure unless its last step is sound.
  const StepTally& judgeBatch(const StepControl& halted) {
    batch_ = nullptr;
    keep(halted.heat, halted.pastTable);
    accept(halted.tally, state_.step - 1);
    return halted.tally;
  }

  /// Starts to merge that sweep's tally over the ranks.
  void share(FaultReport fault, bool wishToStop) {
    tally_ = {};
    tally_.stop = wishToStop;
    tally_.fault = fault;
    if (setup_.ranks.size() == 1) return;  // which need not wait for the sweep yet
    tally_.merge(reduction_.finish());
    merge_ = setup_.ranks.startMerge(tally_);
  }

  /// Once the state is at the next step: waits for it, and throws CheckFailure unless it is sound.
  const StepTally& judge() {
    if (setup_.ranks.size() == 1) tally_.merge(reduction_.finish());
    {
      const auto timer = backend_.timers.time(Timer::commReduce);
      merge_.wait();
    }
    accept(tally_, state_.step - 1);
    return tally_;
  }

  /// The atoms may have changed, and what is counted starts anew.
  void beginStage() {
    firstIds_.reset();
    heat_ = {};
    forgetPastTable();
  }
  void forgetPastTable() { pastTable_ = false; }

  /// Only checks the forces.
  void inspect(FaultReport fault) {
    const auto checked = checkedSweep(LeaveAlone{});
    StepTally tally = reduce<StepTally>(backend_, checked.runs(), checked);
    tally.fault.merge(fault);
    accept(setup_.ranks.merged(tally), state_.step);
  }

  /// The sweep of a row: `work(atoms, run, step, tally)` adds a run of atoms to its totals.
  template <class Work>
  Measurement measure(FaultReport fault, const Work& work) {
    RowTally row;
    {
      const auto timer = backend_.timers.time(Timer::velocity);
      const auto checked = checkedSweep(work);
      row = reduce<RowTally>(backend_, checked.runs(), checked);
    }
    row.fault.merge(fault);
    {
      const auto timer = backend_.timers.time(Timer::commReduce);
      row = setup_.ranks.merged(row);
    }
    accept(row, state_.step);
    if (row.ids != firstIds_.value_or(row.ids)) {
      throw CheckFailure(state_.step,
                         "the atom ids have changed: an atom was lost and another doubled");
    }
    firstIds_ = row.ids;
    return {.step = state_.step,
            .atoms = row.atoms,
            .potential = row.potential.value(),
            .kinetic = row.kinetic.value(),
            .virial = row.virial.value() / 2,
            .heat = heat_.value(),
            .checksum = row.checksum,
            .pastTable = pastTable_,
            .box = state_.box,
            .degreesOfFreedom = setup_.initial.dof().degrees(),
            .pairs = row.pairs,
            .wide = state_.wide};
  }

 private:
  template <class Work>
  CheckedSweep<B::runLength, Work> checkedSweep(const Work& work) const {
    const bool mixed = setup_.settings.precision == Precision::mixed;
    const Expectation expected{
        PairReceipt::stampOf(state_.step), setup_.potential.hasEarlierPass(),
        FixedPoint<double>(mixed ? Ranges<float>{state_.wide}.strongestForce()
                                 : Ranges<double>{state_.wide}.strongestForce())};
    return {state_.atoms.view(), state_.atoms.owned(), StepClock(state_.step), expected, work};
  }

  void accept(const StepTally& tally, std::int64_t step) {
    requireSound(tally, step, setup_.initial.atomCount);
    keep(tally.heat, tally.pastTable != 0);
  }
  void keep(const WideSum& heat, bool pastTable) {
    heat_ += heat;
    pastTable_ = pastTable_ || pastTable;
  }

  B& backend_;
  const State& state_;
  const RunSetup& setup_;
  typename B::template Reduction<StepTally> reduction_;
  StepTally tally_;
  Communicator::PendingMerge merge_;
  BatchRecord* batch_ = nullptr;
  std::optional<std::uint64_t> firstIds_;
  WideSum heat_;
  bool pastTable_ = false;
};

}  // namespace comd
