// Velocity Verlet for one atom, as a textbook has it. The host redoes steps with this and demands
// the back end's very bits, so it shares no code and no constants with engine/integrator.hpp.
#pragma once

#include "domain/run_setup.hpp"
#include "physics/units.hpp"

namespace comd {

/// In eV·fs²/Å².
inline double massOf(const RunSetup& setup, const AtomState& atom) {
  return setup.potential.elements[atom.species].mass * units::amu;
}

class PlainStep {
 public:
  PlainStep(const RunSetup& setup, const StepPlan& plan) : setup_(setup), plan_(plan) {}

  const RunSetup& setup() const { return setup_; }
  const Settings& settings() const { return setup_.settings; }
  const StepPlan& plan() const { return plan_; }
  double massOf(const AtomState& atom) const { return comd::massOf(setup_, atom); }

  /// It also stops the atom along the axes that it is held on.
  void halfKick(AtomState& atom, const Vec3& force) const {
    atom.velocity = atom.velocity + force * (0.5 * plan_.timeStep / massOf(atom));
    for (int axis = 0; axis < 3; ++axis) {
      if ((atom.held >> axis & 1) != 0) atom.velocity[axis] = 0;
    }
  }
  void drift(AtomState& atom) const {
    const Box& box = plan_.box;
    atom.position = box.wrap(atom.position + box.snap(atom.velocity * plan_.timeStep));
  }
  /// From the box `before` to this step's.
  void deform(AtomState& atom, const Box& before) const {
    if (before == plan_.box) return;
    const Vec3 inside = before.wrap(atom.position);
    const Triangle strain = displacementGradient(before.cell(), plan_.box.cell());
    atom.position = plan_.box.snap(inside + times(strain, inside));
  }

 private:
  const RunSetup& setup_;
  const StepPlan& plan_;
};

/// A method's own plain statement of how it takes an atom, with its force at `step`, up to the
/// next forces.
using Replay = void (*)(const PlainStep& plain, AtomState& atom, const Vec3& force,
                        std::int64_t step);

/// What the host knows of a method.
struct PlainMethod {
  Replay replay;
  std::int64_t motionEvery;  // see Steering
};

}  // namespace comd
