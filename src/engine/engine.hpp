// The atoms, their forces and the checks on each move. They last from stage to stage, while each
// stage has a Stepper of its own: the time loop or the minimiser.
#pragma once

#include "engine/force_evaluator.hpp"
#include "engine/step_monitor.hpp"

namespace comd {

/// Makes the body of a reduction from `add(atoms, i, sum)`.
template <class Add>
struct OnAtoms {
  AtomView atoms;
  Add add;

  template <class Sum>
  COMD_INLINE void operator()(std::size_t i, Sum& sum) const {
    add(atoms, i, sum);
  }
};

struct Largest {
  double value = 0;
  COMD_INLINE void merge(const Largest& other) { value = greater(value, other.value); }
};

template <Backend B>
struct Engine {
  B& backend;
  const RunSetup& setup;
  HaloTransport* transport;  // wherever there are peers
  State state{AtomStore(backend), setup.domains.box(), setup.initial.step};
  NeighborLists<B> lists{backend, state, setup, transport};
  ForceEvaluator<B> forces{backend, state, setup, lists};
  StepMonitor<B> monitor{backend, state, setup};

  std::unique_ptr<TapeMachine> tapeMachine = nullptr;  // if there are fixes

  /// After a sweep has checked the old forces and moved the atoms: computes those of `step`.
  /// Returns whether any rank wishes to stop.
  bool arriveAt(std::int64_t step, bool measured, bool wishToStop) {
    monitor.share(lists.fault(), wishToStop);  // start to tell the other ranks what was found
    state.step = step;
    forces.compute(measured);                  // lists if they look spent, ghosts and passes
    const StepTally& tally = monitor.judge();  // hear from the other ranks; a fault stops all
    forces.confirm(tally.farthest());          // once more, if the lists were spent after all
    return tally.stop != 0;
  }

  TapeMachine& tapes() {
    if (!tapeMachine) tapeMachine = makeTapeMachine(*this, calls());
    return *tapeMachine;
  }
  EngineCalls calls() {
    const auto refresh = [this](Column column) {
      if (infoOf(column).isState() && column != Column::position) return lists.refreshGhosts();
      if (lists.readsImages()) lists.halo.exchange(column);
    };
    const auto takeUpSpecies = [this] {
      lists.halo.exchange(Column::species);
      forces.computeAgain();
      monitor.inspect(lists.fault());
    };
    return {
        [this] { return forces.virial(); }, refresh, [this] { return lists.cells(); },
        [this](std::uint32_t* words) { lists.halo.exchange(ArrayPayload<std::uint32_t>{words}); },
        takeUpSpecies};
  }

  /// Calls `add(atoms, i, sum)` for the atoms of all ranks.
  template <class Sum, class Add>
  Sum overAll(const Add& add) {
    return setup.ranks.merged(
        reduce<Sum>(backend, state.atoms.owned(), OnAtoms<Add>{state.atoms.view(), add}));
  }

  /// Returns what `steer` does. If the box is lost on the way, it throws CheckFailure.
  template <class Steer>
  auto orFail(const Steer& steer) const {
    try {
      return steer();
    } catch (const BoxLost& lost) {
      throw CheckFailure(state.step, lost.what());
    }
  }

  double time() const { return state.clock.timeAt(state.step, setup.settings.timeStep); }
};

}  // namespace comd
