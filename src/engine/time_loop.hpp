// The time step, for any back end and any method.
#pragma once

#include "engine/method.hpp"
#include "engine/stepper.hpp"

namespace comd {

/// Adds up m·v⊗v.
struct MomentumFlux {
  AtomView atoms;
  Masses masses;

  COMD_INLINE void operator()(std::size_t i, TensorSum& sum) const {
    sum.add(outer(atoms.velocity[i]) * masses.mass[atoms.species[i]]);
  }
};

template <Backend B, Method<B> M>
class TimeLoop final : public Stepper<B> {
  using Stepper<B>::backend_, Stepper<B>::setup_, Stepper<B>::state_, Stepper<B>::forces_,
      Stepper<B>::monitor_;

 public:
  TimeLoop(B& backend, const RunSetup& setup, std::unique_ptr<PairEngine> engine,
           HaloTransport* transport)
      : Stepper<B>(backend, setup, std::move(engine), transport, setup.method.maxMove.has_value()),
        method_(setup),
        steering_(setup.method, setup.precision, setup.initial.dof(), motionEvery<M>(setup.method)),
        lag_(setup.initial.lag) {}

  bool takeStep(bool measured, bool wishToStop) override {
    steer();                         // the step's length and temperature, and the shape of the box
    method_.move(state_, monitor_);  // check the old forces, kick and drift
    return this->arriveAt(state_.step + 1, measured, wishToStop);
  }

  bool takeSteps(std::int64_t most, bool wishToStop) override {
    if constexpr (RunsAhead<B>) {
      most = std::min(most, steering_.quietSteps(state_.step));
      if (most > 0 && forces_.runAhead() != RunAhead::none) return takeBatch(most, wishToStop);
    }
    return takeStep(false, wishToStop);
  }

  Measurement measure() override {
    const bool kickOwed = std::exchange(state_.kickOwed, false);
    Measurement now =
        monitor_.measure(forces_.fault(), KickAndMeasure{masses(), state_.box, kickOwed});
    now.time = this->time();
    if (setup_.stress)
      now.tensors = {
          virial(),
          this->template overAll<TensorSum>(MomentumFlux{state_.atoms.view(), masses()}).value()};
    if constexpr (KeepsMomentum<M>) now.thermal.emplace(motion(), setup_.initial.dof());
    now.work = work_;
    now.lag = lag_;
    now.msd = this->meanSquareDisplacements();
    return now;
  }

 private:
  Masses masses() const { return {setup_, state_.plan.timeStep}; }

  void steer() {
    Readings readings;
    if (steering_.readsMotion(state_.step)) readings.motion = motion();
    if (steering_.readsVirial(state_.step)) readings.virial = virial();
    const double time = this->time();
    state_.plan =
        this->orFail([&] { return steering_.plan(state_.step, time, state_.box, readings); });
    if (setup_.method.straining) lag_.add(state_.plan);
    if (setup_.method.maxMove) state_.clock = {state_.step + 1, time + state_.plan.timeStep};
    if (state_.plan.box == state_.box) return;
    const Triangle &before = state_.box.cell(), &after = state_.plan.box.cell();
    strainSinceVirial_ =
        strainSinceVirial_ + times(after - before, inverse((before + after) * 0.5));
    forces_.deform(state_.plan.box);
  }

  Motion motion() {
    const bool kickOwed = std::exchange(state_.kickOwed, false);
    return this->template overAll<Motion>(KickAndRead{state_.atoms.view(), masses(), kickOwed});
  }

  /// Also counts the work done on the box since the last call, by the trapezoid rule.
  Triangle virial() {
    const Triangle before = std::exchange(lastVirial_, forces_.virial());
    work_ += dot(before + lastVirial_, std::exchange(strainSinceVirial_, {})) / 2;
    return lastVirial_;
  }

  /// The same step, over and over, with the back end as its own judge: see step_control.hpp.
  bool takeBatch(std::int64_t most, bool wishToStop) {
    steer();
    StepControl control{
        .clock = StepClock(state_.step),
        .lastStep = state_.step + std::min({most, forces_.stepsLeftInLists(), longestBatch()}),
        .atomCount = setup_.initial.atomCount,
        .schedule = forces_.schedule(),
        .tally = {.fault = forces_.fault(), .stop = wishToStop}};
    auto& batch = backend_.stepBatch();
    control = batch.run(control, forces_, [&](const auto& tasks) {
      monitor_.joinBatch(tasks.batch);
      method_.move(state_, monitor_);
      state_.step += 1;
      forces_.computeInBatch(tasks);
    });
    state_.step = control.clock.step;
    const StepTally& tally = monitor_.judgeBatch(control);
    forces_.schedule() = control.schedule;
    forces_.confirm(tally.farthest());
    return tally.stop != 0;
  }

  /// Short enough for the GPU's queue, and for a signal to be answered well within a second.
  std::int64_t longestBatch() const {
    if (forces_.runAhead() == RunAhead::oneStep) return 1;
    constexpr double atomSteps = 4e7;
    const auto atoms = static_cast<double>(setup_.initial.atomCount);
    return static_cast<std::int64_t>(
        std::clamp(atomSteps * setup_.ranks.size() / atoms, 1.0, 65.0));
  }

  M method_;
  Steering steering_;
  Triangle lastVirial_, strainSinceVirial_;
  double work_ = 0;  // eV
  BarostatLag lag_;
};

}  // namespace comd
