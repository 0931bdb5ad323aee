// What the time loop and the minimiser share: the atoms, their forces, and the checks on each move.
#pragma once

#include "engine/atom_reader.hpp"
#include "engine/creation.hpp"
#include "engine/force_evaluator.hpp"

namespace comd {

template <Backend B>
class Stepper : public Dynamics {
 public:
  /// Creates the atoms, and computes the first forces.
  Stepper(B& backend, const RunSetup& setup, std::unique_ptr<PairEngine> engine,
          HaloTransport* transport, bool wide)
      : backend_(backend),
        setup_(setup),
        state_{AtomStore(backend, setup.initial.freedom().holdsAny()),
               setup.domains.box(),
               setup.initial.step,
               setup.initial.clock,
               {setup.method.timeStep},
               wide},
        forces_(backend, state_, setup, std::move(engine), transport),
        monitor_(backend, state_, setup),
        reader_(backend, state_.atoms) {
    createAtoms(backend, state_.atoms, setup);
    forces_.computeFirst();
  }

  Activity activity() const override { return forces_.activity(); }
  Moment moment() const override {
    return {.step = state_.step,
            .kickOwed = state_.kickOwed,
            .measured = forces_.measured(),
            .hasStress = forces_.measured() && forces_.hasStress(),
            .listsAreOldest = forces_.listsAreOldest(),
            .wide = state_.wide,
            .clock = state_.clock,
            .box = state_.box,
            .course = state_.course};
  }
  const Decomposition& domains() const override { return forces_.domains(); }
  std::vector<AtomRecord> atoms() override { return reader_.all(moment().hasStress); }
  std::vector<AtomRecord> atomsIn(const Sample& sample) override {
    return reader_.in(sample, forces_.measured(), moment().hasStress);
  }
  std::vector<AtomState> atomsWithin(std::span<const Region> regions) override {
    return reader_.within(regions);
  }
  std::vector<AtomState> savedAtoms() override { return reader_.states(); }
  double longestTravel() override { return reader_.longestTravel(); }

 protected:
  /// After a sweep has checked the old forces and moved the atoms: computes those of `step`.
  /// Returns whether any rank wishes to stop.
  bool arriveAt(std::int64_t step, bool measured, bool wishToStop) {
    monitor_.share(forces_.fault(), wishToStop);  // start to tell the other ranks what was found
    state_.step = step;
    forces_.compute(measured);                  // lists if they look spent, ghosts, density, force
    const StepTally& tally = monitor_.judge();  // hear from the other ranks; a fault stops all
    forces_.confirm(tally.farthest());          // once more, if the lists were spent after all
    return tally.stop != 0;
  }

  /// Returns what `steer` does. If the box is lost on the way, it throws CheckFailure.
  template <class Steer>
  auto orFail(const Steer& steer) const {
    try {
      return steer();
    } catch (const BoxLost& lost) {
      throw CheckFailure(state_.step, lost.what());
    }
  }

  /// Over the atoms of all ranks.
  template <class Sum, class Add>
  Sum overAll(const Add& add) {
    return setup_.ranks.merged(reduce<Sum>(backend_, state_.atoms.owned(), add));
  }

  double time() const { return state_.clock.timeAt(state_.step, setup_.method.timeStep); }

  B& backend_;
  const RunSetup& setup_;
  State state_;
  ForceEvaluator<B> forces_;
  StepMonitor<B> monitor_;
  AtomReader<B> reader_;
};

}  // namespace comd
