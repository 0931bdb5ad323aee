// What the time loops share: the row of a step, and the work done on the box.
#pragma once

#include "engine/displacements.hpp"
#include "engine/engine.hpp"
#include "engine/row_sweeps.hpp"

namespace comd {

/// The strain times the virial, by the trapezoid rule between the steps at which that is known.
class BoxWork {
 public:
  void strain(const Triangle& before, const Triangle& after) {
    strain_ = strain_ + times(after - before, inverse((before + after) * 0.5));
  }
  const Triangle& observe(const Triangle& virial) {
    work_ += dot(std::exchange(virial_, virial) + virial, std::exchange(strain_, {})) / 2;
    return virial_;
  }
  /// Whether the virial may have changed too much for that rule.
  bool isDue() const { return dot(strain_, strain_) > 4e-6; }
  /// In eV.
  double value() const { return work_; }

 private:
  Triangle virial_, strain_;
  double work_ = 0;
};

/// Adds up m·v⊗v.
struct MomentumFlux {
  Masses masses;

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, TensorSum& sum) const {
    sum.add(outer(atoms.velocity[i]) * masses.mass[atoms.species[i]]);
  }
};

/// At the whole step: it gives the atoms any kick that they are owed.
template <Backend B>
Motion readMotion(Engine<B>& engine) {
  const Masses masses(engine.setup, engine.state.plan.timeStep);
  return engine.template overAll<Motion>(
      KickAndRead{masses, std::exchange(engine.state.kickOwed, false)});
}

/// Likewise. With `isThermal`, its temperature leaves out the motion of the centre of mass.
template <Backend B>
Measurement measureRow(Engine<B>& engine, BoxWork& boxWork, bool isThermal) {
  State& state = engine.state;
  const Masses masses(engine.setup, state.plan.timeStep);
  Measurement now = engine.monitor.measure(
      engine.lists.fault(),
      KickAndMeasure{masses, state.box, std::exchange(state.kickOwed, false)});
  now.time = engine.time();
  if (engine.setup.settings.stress) {
    now.tensors = {boxWork.observe(engine.forces.virial()),
                   engine.template overAll<TensorSum>(MomentumFlux{masses}).value()};
  }
  if (isThermal) now.thermal.emplace(readMotion(engine), engine.setup.initial.dof());
  now.work = boxWork.value();
  now.msd = meanSquareDisplacements(engine);
  return now;
}

}  // namespace comd
