// The same step, over and over, with the back end as its own judge: see step_control.hpp.
#pragma once

#include "engine/engine.hpp"

namespace comd {

template <Backend B>
class Batches {
 public:
  /// `sparesWaits` says that the host would otherwise wait for the GPU in each step.
  explicit Batches(Engine<B>& engine, bool sparesWaits = false)
      : engine_(engine), sparesWaits_(sparesWaits) {}

  /// There is no batch across a rebuild.
  RunAhead runAhead() const {
    if (lists_.schedule.expectsExpiry()) return RunAhead::none;
    // A lone rank's large steps outlast their launches, and batches would cost it 1 to 2%.
    const RunAhead alone =
        lists_.readsImages() || sparesWaits_ ? RunAhead::replayed : RunAhead::none;
    return std::min(transport_ != nullptr ? transport_->runAhead() : alone,
                    lists_.engine->runAhead());
  }

  /// While this stays the same, so do the kernels of a step and all their arguments.
  std::uint64_t layout() const {
    return lists_.layout() * HaloTransport::period +
           (transport_ != nullptr ? transport_->turn() : 0);
  }

  /// Takes up to `most` steps, each of which `move()` begins. Returns whether any rank wishes to
  /// stop.
  template <class Move>
  bool take(std::int64_t most, bool wishToStop, const Move& move) {
    State& state = engine_.state;
    // A batch that outlasts the lists ends in idle kernels.
    StepControl control{.clock = StepClock(state.step),
                        .lastStep = state.step + std::min({most, lists_.stepsLeft(), longest()}),
                        .atomCount = engine_.setup.initial.atomCount,
                        .schedule = lists_.schedule,
                        .tally = {.fault = lists_.fault(), .stop = wishToStop}};
    control = engine_.backend.stepBatch().run(control, *this, [&](const auto& tasks) {
      engine_.monitor.joinBatch(tasks.batch);
      move();
      state.step += 1;
      const Piggyback piggyback =
          lists_.halo.hasPeers() ? transport_->attachPiggyback() : Piggyback{};
      engine_.forces.computeInBatch(tasks.batch, tasks.afterSweep(piggyback),
                                    tasks.afterHalo(piggyback));
    });
    state.step = control.clock.step;
    const StepTally& tally = engine_.monitor.judgeBatch(control);
    lists_.schedule = control.schedule;
    engine_.forces.confirm(tally.farthest());
    return tally.stop != 0;
  }

 private:
  /// Short enough for the GPU's queue, and for a signal to be answered well within a second.
  std::int64_t longest() const {
    if (runAhead() == RunAhead::oneStep) return 1;
    constexpr double atomSteps = 4e7;
    const auto atoms = static_cast<double>(engine_.setup.initial.atomCount);
    return static_cast<std::int64_t>(
        std::clamp(atomSteps * engine_.setup.ranks.size() / atoms, 1.0, 65.0));
  }

  Engine<B>& engine_;
  bool sparesWaits_;
  NeighborLists<B>& lists_ = engine_.lists;
  HaloTransport* transport_ = engine_.transport;
};

}  // namespace comd
