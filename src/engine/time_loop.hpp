// The time step, for any back end and any method.
#pragma once

#include "engine/batches.hpp"
#include "engine/method.hpp"
#include "engine/rows.hpp"

namespace comd {

template <Backend B, Method<B> M>
class TimeLoop final : public Stepper {
 public:
  explicit TimeLoop(Engine<B>& engine)
      : engine_(engine),
        method_(setup_),
        steering_(setup_.settings, setup_.initial.dof(), motionEvery<M>(setup_.settings)),
        lag_(setup_.initial.lag) {}

  bool takeStep(bool measured, bool wishToStop) override {
    steer();  // the step's length and temperature, and the shape of the box
    method_.move(state_, engine_.monitor);  // check the old forces, kick and drift
    return engine_.arriveAt(state_.step + 1, measured, wishToStop);
  }

  bool takeSteps(std::int64_t most, bool wishToStop) override {
    if constexpr (RunsAhead<B>) {
      most = std::min(most, steering_.quietSteps(state_.step));
      Batches<B> batches(engine_);
      if (most > 0 && batches.runAhead() != RunAhead::none) {
        steer();
        return batches.take(most, wishToStop, [&] { method_.move(state_, engine_.monitor); });
      }
    }
    return takeStep(false, wishToStop);
  }

  Measurement measure() override {
    Measurement now = measureRow(engine_, boxWork_, KeepsMomentum<M>);
    now.lag = lag_;
    return now;
  }

 private:
  void steer() {
    Readings readings;
    if (steering_.readsMotion(state_.step)) readings.motion = readMotion(engine_);
    if (steering_.readsVirial(state_.step))
      readings.virial = boxWork_.observe(engine_.forces.virial());
    const double time = engine_.time();
    state_.plan =
        engine_.orFail([&] { return steering_.plan(state_.step, time, state_.box, readings); });
    if (setup_.settings.straining) lag_.add(state_.plan);
    if (setup_.settings.maxMove) state_.clock = {state_.step + 1, time + state_.plan.timeStep};
    if (state_.plan.box == state_.box) return;
    boxWork_.strain(state_.box.cell(), state_.plan.box.cell());
    engine_.lists.deform(state_.plan.box);
  }

  Engine<B>& engine_;
  const RunSetup& setup_ = engine_.setup;
  State& state_ = engine_.state;
  M method_;
  Steering steering_;
  BoxWork boxWork_;
  BarostatLag lag_;
};

}  // namespace comd
