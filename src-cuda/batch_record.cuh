// What the kernels of a batch of steps share (engine/step_control.hpp), and how they tell the host
// that it has halted.
#pragma once

#include <cuda/atomic>

#include "engine/step_control.hpp"
#include "physics/passes.hpp"

namespace comd {

/// In the host's memory. The GPU writes it early in the last step, so the host can queue what comes
/// next while that step's passes run.
struct HaltReport {
  StepControl control;
  int filled;

  __host__ __device__ auto flag() {
    return ::cuda::atomic_ref<int, ::cuda::thread_scope_system>(filled);
  }
};

struct BatchRecord {
  StepControl control;
  HaltReport* report;
  /// The sweep leaves this for the passes, which may be running as `control` changes. It is 0 if
  /// the batch has halted, and they have nothing to do.
  std::uint32_t passStamp = 0;
};

/// What one thread does on the side, between a sweep and the next.
struct Judging {
  BatchRecord* batch;
  Notes notes;
  bool posts = true, judges = true;

  COMD_INLINE void operator()() const {
    StepControl control = batch->control;
    HaltReport* report = batch->report;
    if (posts) control.post(notes);
    const bool halts = judges && control.judge(notes);
    batch->control = control;
    if (!halts) return;
    report->control = control;
    report->flag().store(1, ::cuda::memory_order_release);
  }
};

/// Makes the errands that go with the halo of positions.
struct Referee {
  BatchRecord* batch;

  /// Without peers there is no note to wait for.
  Judging afterSweep(const Notes& notes) const { return {batch, notes, true, notes.ranks == 0}; }
  Judging afterHalo(const Notes& notes) const { return {batch, notes, false, true}; }
};

}  // namespace comd
