// The sweeps that give atoms the half kick which they are owed, and then add them up.
#pragma once

#include "engine/integrator.hpp"

namespace comd {

/// With the half kick that the atom may be owed.
COMD_INLINE Vec3 wholeStepVelocity(const AtomView& atoms, std::size_t i, const Masses& masses,
                                   bool kickOwed) {
  const Vec3 kick = freePart(atoms.force[i], atoms.heldAxes(i)) * masses.halfKick[atoms.species[i]];
  return finishKick(atoms.velocity[i], kick, kickOwed);
}

/// Completes a step for an atom, and reads its motion.
struct KickAndRead {
  Masses masses;
  bool kickOwed;

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, Motion& motion) const {
    const double mass = masses.mass[atoms.species[i]];
    const Vec3 velocity = wholeStepVelocity(atoms, i, masses, kickOwed);
    motion.add(mass, velocity, freePart(atoms.force[i], atoms.heldAxes(i)) * (1 / mass));
    atoms.velocity.set(i, velocity);
  }
};

/// Adds an atom to a row's totals.
COMD_INLINE void addToRow(const AtomView& atoms, std::size_t i, AtomState atom, double kinetic,
                          const Box& box, RowTally& tally) {
  const double potential = atoms.energy[i], virial = atoms.virial[i];
  tally.pairs += atoms.pairReceipt[i].pairs();
  // The pressure tensor has twice the kinetic energy.
  if (!isWithin(magnitude(potential) + 2 * kinetic, WideSum::termLimit))
    tally.report(Fault::notFinite, atoms, i);
  if (!isWithin(virial, WideSum::termLimit)) tally.report(Fault::outOfRange, atoms, i);
  tally.potential += WideSum(potential);
  tally.kinetic += WideSum(kinetic);
  tally.virial += WideSum(virial);
  tally.ids += idHash(atom.id);
  atom.position = box.wrap(atom.position);
  tally.checksum += stateHash(atom);
}

/// Completes a step for a run of atoms, and adds them to the row's totals.
struct KickAndMeasure {
  Masses masses;
  Box box;
  bool kickOwed;

  COMD_INLINE void operator()(const AtomView& atoms, AtomRun run, std::int64_t /*step*/,
                              RowTally& tally) const {
    for (std::size_t k = 0; k < run.count; ++k) {
      const std::size_t i = run.first + k;
      AtomState atom = atoms.state(i);
      atom.velocity = wholeStepVelocity(atoms, i, masses, kickOwed);
      addToRow(atoms, i, atom, masses.kineticEnergy(atom.species, atom.velocity), box, tally);
      atoms.velocity.set(i, atom.velocity);  // last, or a GPU would hold back the loads after it
    }
  }
};

}  // namespace comd
