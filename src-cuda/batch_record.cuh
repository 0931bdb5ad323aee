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
  Piggyback piggyback;
  bool posts = true, judges = true;

  COMD_INLINE void operator()() const {
    StepControl control = batch->control;
    HaltReport* report = batch->report;
    if (posts) control.post(piggyback);
    const bool halts = judges && control.judge(piggyback);
    batch->control = control;
    if (!halts) return;
    report->control = control;
    report->flag().store(1, ::cuda::memory_order_release);
  }
};

/// Makes the side tasks that go with the halo of positions.
struct BatchTasks {
  BatchRecord* batch;

  /// Without peers there is no tally to wait for.
  Judging afterSweep(const Piggyback& piggyback) const {
    return {batch, piggyback, true, piggyback.ranks == 0};
  }
  Judging afterHalo(const Piggyback& piggyback) const { return {batch, piggyback, false, true}; }
};

}  // namespace comd
