// What a thermostat and a barostat read of all atoms, added up once more for the step audit. These
// sums run on the back end, but share no code and no constants with those of the time loop.
#pragma once

#include "physics/atoms.hpp"
#include "physics/steering.hpp"

namespace comd {

/// Of the velocities at the whole step. It changes no atom.
struct PlainMotion {
  BySpecies<double> masses;  // eV·fs²/Å²
  double owedTime;           // fs: half the last step if its kick is still owed, else 0

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, Motion& sum) const {
    const double mass = masses[atoms.species[i]];
    const Vec3 force = freePart(atoms.force[i], atoms.heldAxes(i));
    const Vec3 velocity = atoms.velocity[i] + force * (owedTime / mass);
    const Vec3 acceleration = force * (1 / mass);
    sum.kinetic += WideSum(0.5 * mass * dot(velocity, velocity));
    for (int axis = 0; axis < 3; ++axis) sum.momentum[axis] += WideSum(mass * velocity[axis]);
    sum.mass += WideSum(mass);
    sum.fastestSquared = greater(sum.fastestSquared, dot(velocity, velocity));
    sum.hardestSquared = greater(sum.hardestSquared, dot(acceleration, acceleration));
  }
};

/// Counts each pair from both sides.
struct PlainStress {
  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, TensorSum& sum) const {
    for (int k = 0; k < componentCount; ++k) sum.sums[k] += WideSum(atoms.stress(i)[k]);
  }
};

}  // namespace comd
