// The time step, for any back end and any method.
#pragma once

#include "engine/atom_reader.hpp"
#include "engine/creation.hpp"
#include "engine/force_evaluator.hpp"
#include "engine/method.hpp"

namespace comd {

template <Backend B, Method<B> M>
class TimeLoop final : public Dynamics {
 public:
  TimeLoop(B& backend, const RunSetup& setup, std::unique_ptr<PairEngine> engine,
           HaloTransport* transport)
      : backend_(backend),
        atomCount_(setup.initial.atomCount),
        ranks_(setup.ranks.size()),
        state_{AtomStore(backend), setup.domains.box(), setup.initial.step},
        masses_(setup),
        method_(setup),
        forces_(backend, state_, setup, std::move(engine), transport),
        monitor_(backend, state_, setup),
        reader_(backend, state_.atoms) {
    createAtoms(backend, state_.atoms, setup);
    forces_.computeFirst();
  }

  bool takeStep(bool measured, bool wishToStop) override {
    method_.move(state_, monitor_);               // check the old forces, kick and drift
    monitor_.share(forces_.fault(), wishToStop);  // start to tell the other ranks what was found
    state_.step += 1;
    forces_.compute(measured);                  // lists if they look spent, ghosts, density, force
    const StepTally& tally = monitor_.judge();  // hear from the other ranks; a fault stops all
    forces_.confirm(tally.farthest());          // once more, if the lists were spent after all
    return tally.stop != 0;
  }

  bool takeSteps(std::int64_t most, bool wishToStop) override {
    if constexpr (RunsAhead<B>) {
      if (forces_.lead() != Lead::none) return takeBatch(most, wishToStop);
    }
    return takeStep(false, wishToStop);
  }

  Measurement measure() override {
    const bool kickOwed = std::exchange(state_.kickOwed, false);
    return monitor_.measure(forces_.fault(), KickAndMeasure{masses_, state_.box, kickOwed});
  }

  Activity activity() const override { return forces_.activity(); }
  Moment moment() const override {
    return {state_.step, state_.kickOwed, forces_.measured(), forces_.listsAreOldest()};
  }
  std::vector<AtomRecord> atoms() override { return reader_.all(); }
  std::vector<AtomRecord> atomsIn(const Sample& sample) override {
    return reader_.in(sample, forces_.measured());
  }
  std::vector<AtomState> atomsWithin(std::span<const Region> regions) override {
    return reader_.within(regions);
  }
  double longestTravel() override { return reader_.longestTravel(); }

 private:
  /// The same step, over and over, with the back end as its own judge: see step_control.hpp.
  bool takeBatch(std::int64_t most, bool wishToStop) {
    StepControl control{
        .clock = StepClock(state_.step),
        .lastStep = state_.step + std::min({most, forces_.stepsLeftInLists(), longestBatch()}),
        .atomCount = atomCount_,
        .schedule = forces_.schedule(),
        .tally = {.fault = forces_.fault(), .stop = wishToStop}};
    auto& batch = backend_.stepBatch();
    control = batch.run(control, forces_, [&](const auto& referee) {
      monitor_.joinBatch(referee.batch);
      method_.move(state_, monitor_);
      state_.step += 1;
      forces_.computeInBatch(referee);
    });
    state_.step = control.clock.step;
    const StepTally& tally = monitor_.judgeBatch(control);
    forces_.schedule() = control.schedule;
    forces_.confirm(tally.farthest());
    return tally.stop != 0;
  }

  /// Short enough for the GPU's queue, and for a signal to be answered well within a second.
  std::int64_t longestBatch() const {
    if (forces_.lead() == Lead::oneStep) return 1;
    constexpr double atomSteps = 4e7;
    return static_cast<std::int64_t>(
        std::clamp(atomSteps * ranks_ / static_cast<double>(atomCount_), 1.0, 65.0));
  }

  B& backend_;
  std::uint64_t atomCount_;
  int ranks_;
  State state_;
  Masses masses_;
  M method_;
  ForceEvaluator<B> forces_;
  StepMonitor<B> monitor_;
  AtomReader<B> reader_;
};

}  // namespace comd
