// A GPU takes many steps by itself. The host queues a batch of them, and this record in the GPU's
// memory takes the host's part: it counts the steps, judges each one's tally and follows the lists'
// age. When a step needs the host, it halts the batch, and the kernels still queued do nothing.
//
//   sweep           adds its tally to `tally`
//   pack positions  and, on the side, `post`: the tally goes to all ranks
//   unpack          and, on the side, `judge`: all ranks' tallies are merged
//   the passes      as ever
//
// A rank without peers packs nothing, so its first pass does both on the side.
// All ranks judge the same tallies, so they halt at the same step.
#pragma once

#include "backend/halo_transport.hpp"
#include "checks/tallies.hpp"
#include "domain/list_schedule.hpp"

namespace comd {

struct StepClock {
  std::int64_t step = 0;
  std::uint32_t stamp = 0;  // of that step's receipts

  StepClock() = default;
  COMD_INLINE explicit StepClock(std::int64_t step)
      : step(step), stamp(PairReceipt::stampOf(step)) {}
};

struct StepControl {
  StepClock clock;
  std::int64_t lastStep;
  std::uint64_t atomCount;
  ListSchedule schedule;
  /// Of this rank's sweep. Once halted, that of all ranks, which is left for the host to judge.
  StepTally tally;
  /// Of the steps before.
  WideSum heat;
  bool pastTable = false;
  bool halted = false;

  /// After the sweep.
  COMD_INLINE void post(const Piggyback& piggyback) {
    static_assert(sizeof(StepTally) <= Piggyback::bytes &&
                  Piggyback::bytes % alignof(StepTally) == 0);
    if (halted) return;
    clock = StepClock(clock.step + 1);
    for (int k = 0; k < piggyback.outletCount; ++k)
      *reinterpret_cast<StepTally*>(piggyback.outlets[k]) = tally;
  }

  /// Once the piggyback has come. Returns whether this step is the batch's last.
  COMD_INLINE bool judge(const Piggyback& piggyback) {
    if (halted) return false;
    if (piggyback.ranks > 0) tally = {};
    for (int rank = 0; rank < piggyback.ranks; ++rank)
      tally.merge(*reinterpret_cast<const StepTally*>(piggyback.inbox + rank * Piggyback::bytes));
    ListSchedule aged = schedule;
    aged.observe(tally.farthest());
    halted = !tally.isSound(atomCount) || tally.stop != 0 || aged.expectsExpiry() ||
             clock.step == lastStep;
    if (halted) return true;
    schedule = aged;
    heat += tally.heat;
    pastTable = pastTable || tally.pastTable != 0;
    tally = {};
    return false;
  }
};

/// A back end that takes steps by itself. src-cuda/step_batch.cuh says what a StepBatch does.
template <class B>
concept RunsAhead = requires {
  typename B::StepBatch;
};

}  // namespace comd
