// All that a run's future depends on. A method changes it, and the force evaluator fills in the
// atoms' forces.
#pragma once

#include "domain/atom_store.hpp"
#include "domain/run_setup.hpp"
#include "physics/space.hpp"

namespace comd {

struct State {
  AtomStore atoms;  // this rank's, in the back end's memory
  Box box;
  std::int64_t step;
  TimeOrigin clock;
  StepPlan plan;      // of the last step, or of the one under way
  bool wide = false;  // the sums are: see Ranges
  /// The velocities lack the second half kick of this step. It waits for the next sweep over the
  /// atoms, which then reads and writes them once for both.
  bool kickOwed = false;
  bool keepsVirial = false;  // every force pass leaves it with the atoms, as on a measured step
  Vec3 corner;               // of the box

  Space space() const { return {box, corner}; }
};

}  // namespace comd
