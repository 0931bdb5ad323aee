// Queues a batch of steps that the GPU takes by itself (engine/step_control.hpp), and hears where
// it halted. A launch costs the host more than a small kernel costs the GPU, so a few steps are
// recorded as a CUDA graph, which is played until the lists are next rebuilt.
#pragma once

#include <optional>

#include "backend/buffer.hpp"
#include "batch_record.cuh"
#include "kernel.cuh"

namespace comd::cuda {

static __global__ void startBatch(TimeStamp stamp, BatchRecord* batch, BatchRecord start) {
  awaitKernelBefore();
  bookTime(stamp);
  *batch = start;
}

static __global__ void judgeAlone(TimeStamp stamp, Judging judging) {
  awaitKernelBefore();
  bookTime(stamp);
  judging();
}

class StepBatch {
 public:
  StepBatch(Device& device, Gpu& gpu)
      : gpu_(gpu),
        timers_(device.timers),
        record_(device),
        report_(makePinned(sizeof(HaltReport))) {
    record_.reserve(1);
  }

  /// For another run, whose layouts are not this one's.
  void forget() { recordedLayout_.reset(); }

  /// `queueStep(tasks)` queues one step. Returns the record as it was when it halted.
  template <class Batches, class QueueStep>
  StepControl run(const StepControl& start, const Batches& batches, const QueueStep& queueStep) {
    auto* report = static_cast<HaltReport*>(report_.get());
    report->flag().store(0);
    const BatchTasks tasks{record_.data()};
    gpu_.launch(startBatch, 1, 1, 0, tasks.batch, BatchRecord{start, report});

    // The first step differs from the rest: it may have no kick owed.
    const auto callsBefore = timers_.calls;
    queueStep(tasks);
    const auto callsAfterOne = timers_.calls;
    std::int64_t left = start.lastStep - start.clock.step - 1;
    const bool worthRecording = recordedLayout_ == batches.layout() || left >= 3 * recordedSteps;
    if (batches.runAhead() == RunAhead::replayed && worthRecording && left >= recordedSteps) {
      if (std::exchange(recordedLayout_, batches.layout()) != batches.layout()) {
        record([&] {
          for (int step = 0; step < recordedSteps; ++step) queueStep(tasks);
        });
      }
      for (; left >= recordedSteps; left -= recordedSteps)
        COMD_CUDA(cudaGraphLaunch, graph_.get(), gpu_.stream());
    }
    for (; left > 0; --left) queueStep(tasks);

    const auto halted = [&] { return report->flag().load(::cuda::memory_order_acquire) != 0; };
    gpu_.await(halted);
    if (!halted()) {  // the pass that was to judge did not run, which the next sweep will report
      gpu_.launch(judgeAlone, 1, 1, 0, tasks.afterSweep({}));
      gpu_.await(halted);
    }
    if (!halted())
      throw CheckFailure(start.clock.step, "the steps that were queued on the GPU did not run");
    const std::int64_t taken = report->control.clock.step - start.clock.step;
    for (int k = 0; k < timerCount; ++k)
      timers_.calls[k] = callsBefore[k] + taken * (callsAfterOne[k] - callsBefore[k]);
    return report->control;
  }

 private:
  /// They leave any transport on the turn that they found it on.
  static constexpr int recordedSteps = 2 * HaloTransport::period;

  void record(const std::function<void()>& queue) {
    const Graph captured = gpu_.record(queue);
    // Giving the last graph new arguments is far quicker than making one.
    cudaGraphExecUpdateResultInfo outcome{};
    if (graph_ && cudaGraphExecUpdate(graph_.get(), captured.get(), &outcome) == cudaSuccess)
      return;
    cudaGetLastError();  // which clears it
    cudaGraphExec_t made = nullptr;
    COMD_CUDA(cudaGraphInstantiate, &made, captured.get(), 0);
    graph_.reset(made);
  }

  Gpu& gpu_;
  Timers& timers_;
  Buffer<BatchRecord> record_;
  Pinned report_;
  Owned<cudaGraphExec_t, cudaGraphExecDestroy> graph_;
  std::optional<std::uint64_t> recordedLayout_;
};

}  // namespace comd::cuda
