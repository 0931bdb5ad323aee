// What stands behind a comd.Simulation.
#pragma once

#include "listener.hpp"

namespace comd::python {

struct Script {
  Communicator ranks;
  Study study;
  Listener listener;
  Outcome outcome;  // of the last call that took steps

  /// Calls `work(the simulation)` without the GIL, once the stage has its first row.
  template <class Work>
  auto with(const Work& work) {
    const nb::gil_scoped_release unlocked;
    study.simulation().open(listener);
    return work(study.simulation());
  }
  template <class Work>
  void change(const Work& work) {
    with(work);
    study.markBegun();
  }
};

void bindParts(nb::module_& module, nb::class_<Script>& script);

}  // namespace comd::python
