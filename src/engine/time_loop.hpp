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
  TimeLoop(B& backend, const RunSetup& setup, std::unique_ptr<PairEngine> engine)
      : state_{AtomStore(backend), setup.domains.box(), setup.initial.step},
        masses_(setup),
        method_(setup),
        forces_(backend, state_, setup, std::move(engine)),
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
  State state_;
  Masses masses_;
  M method_;
  ForceEvaluator<B> forces_;
  StepMonitor<B> monitor_;
  AtomReader<B> reader_;
};

}  // namespace comd
