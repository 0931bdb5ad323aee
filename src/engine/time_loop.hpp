// The time step, for any back end and any method.
#pragma once

#include "engine/batches.hpp"
#include "engine/displacements.hpp"
#include "engine/method.hpp"

namespace comd {

/// Adds up m·v⊗v.
struct MomentumFlux {
  Masses masses;

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, TensorSum& sum) const {
    sum.add(outer(atoms.velocity[i]) * masses.mass[atoms.species[i]]);
  }
};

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
    const bool kickOwed = std::exchange(state_.kickOwed, false);
    Measurement now = engine_.monitor.measure(engine_.lists.fault(),
                                              KickAndMeasure{masses(), state_.box, kickOwed});
    now.time = engine_.time();
    if (setup_.settings.stress)
      now.tensors = {virial(), engine_.template overAll<TensorSum>(MomentumFlux{masses()}).value()};
    if constexpr (KeepsMomentum<M>) now.thermal.emplace(motion(), setup_.initial.dof());
    now.work = work_;
    now.lag = lag_;
    now.msd = meanSquareDisplacements(engine_);
    return now;
  }

 private:
  Masses masses() const { return {setup_, state_.plan.timeStep}; }

  void steer() {
    Readings readings;
    if (steering_.readsMotion(state_.step)) readings.motion = motion();
    if (steering_.readsVirial(state_.step)) readings.virial = virial();
    const double time = engine_.time();
    state_.plan =
        engine_.orFail([&] { return steering_.plan(state_.step, time, state_.box, readings); });
    if (setup_.settings.straining) lag_.add(state_.plan);
    if (setup_.settings.maxMove) state_.clock = {state_.step + 1, time + state_.plan.timeStep};
    if (state_.plan.box == state_.box) return;
    const Triangle &before = state_.box.cell(), &after = state_.plan.box.cell();
    strainSinceVirial_ =
        strainSinceVirial_ + times(after - before, inverse((before + after) * 0.5));
    engine_.lists.deform(state_.plan.box);
  }

  Motion motion() {
    const bool kickOwed = std::exchange(state_.kickOwed, false);
    return engine_.template overAll<Motion>(KickAndRead{masses(), kickOwed});
  }

  /// Also counts the work done on the box since the last call, by the trapezoid rule.
  Triangle virial() {
    const Triangle before = std::exchange(lastVirial_, engine_.forces.virial());
    work_ += dot(before + lastVirial_, std::exchange(strainSinceVirial_, {})) / 2;
    return lastVirial_;
  }

  Engine<B>& engine_;
  const RunSetup& setup_ = engine_.setup;
  State& state_ = engine_.state;
  M method_;
  Steering steering_;
  Triangle lastVirial_, strainSinceVirial_;
  double work_ = 0;  // eV
  BarostatLag lag_;
};

}  // namespace comd
