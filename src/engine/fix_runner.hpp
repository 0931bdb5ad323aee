// Runs a stage's fixes on the engine, for the time loop and for the minimiser.
#pragma once

#include "engine/batches.hpp"
#include "engine/engine.hpp"

namespace comd {

template <Backend B>
class FixRunner {
 public:
  explicit FixRunner(Engine<B>& engine) : engine_(engine), list_(engine.setup) {
    tapes_.openBooks(list_.size());
  }

  const FixList& list() const { return list_; }
  void startAnew() { list_.startAnew(); }

  /// Checks the old forces and moves the atoms, in the box that they were in.
  FixPlan step() {
    FixPlan plan = orFail([&] { return list_.step(tapes_, standing()); });
    tapes_.sweep(plan.tape, Ending::ofStep(state_.space(), plan.space));
    return plan;
  }

  /// Takes up to `most` steps in one batch, if the fixes and the back end can. Returns whether any
  /// rank wishes to stop.
  std::optional<bool> takeBatch(std::int64_t most, bool wishToStop) requires RunsAhead<B> {
    Batches<B> batches(engine_, true);
    if (most < 1 || engine_.transport != nullptr || batches.runAhead() == RunAhead::none) return {};
    most = std::min<std::int64_t>(most, ChainPilot::mostSteps);
    const std::optional<ChainPilot> pilot = list_.pilot(tapes_, standing(), most);
    if (!pilot) return {};
    tapes_.handOver(*pilot);
    const Ending ending = Ending::ofStep(state_.space(), state_.space());
    const bool stops = batches.take(most, wishToStop, [&] { tapes_.sweepByPilot(ending); });
    list_.takeOverFrom(tapes_.takeBack());
    return stops;
  }

  /// Gives the atoms their whole-step velocities and their total forces.
  FixPlan close() {
    FixPlan plan = orFail([&] { return list_.close(tapes_, standing()); });
    const FaultReport fault = tapes_.settle(plan.tape, Ending::ofRow(engine_.setup.settings));
    naming([&] { requireNoFault(fault, state_.step); });
    if (!engine_.setup.settings.minimize) list_.post(tapes_.takeBooks());
    return plan;
  }

  /// Returns what `work` does. If a fix has failed on an atom meanwhile, it says which, and why.
  template <class Work>
  auto naming(const Work& work) {
    try {
      return work();
    } catch (const CheckFailure& failure) {
      if (failure.fault != Fault::beyondFix) throw;
      const std::vector<std::int64_t> lines = tapes_.takeBooks();
      std::size_t k = 0;
      while (k + 1 < list_.size() && lines[k * Books::linesPerAccount + Books::failures] == 0) ++k;
      const char* reason = list_[k].role().failure;
      if (reason == nullptr) throw;
      throw CheckFailure(failure.step, list_[k].label() + ": " + reason, failure.atom);
    }
  }

 private:
  Standing standing() const {
    return {state_.step, state_.clock, state_.plan.timeStep, state_.space()};
  }

  /// The fixes read forces that no sweep has checked yet, so a fault in those is the better reason.
  template <class Plan>
  FixPlan orFail(const Plan& plan) {
    std::string reason;
    try {
      return plan();
    } catch (const PartFailed& failed) {
      reason = failed.what();
    } catch (const BoxLost& lost) {
      reason = lost.what();
    }
    engine_.monitor.inspect(engine_.lists.fault());
    throw CheckFailure(state_.step, reason);
  }

  Engine<B>& engine_;
  State& state_ = engine_.state;
  TapeMachine& tapes_ = engine_.tapes();
  FixList list_;
};

}  // namespace comd
