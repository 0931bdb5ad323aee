// Takes the rigid motion out of the velocities: the momentum, and the angular momentum about the
// axes that the box leaves free. Held atoms anchor a sample, so with any it has no such axes.
#pragma once

#include "backend/backend.hpp"
#include "domain/atom_store.hpp"
#include "domain/run_setup.hpp"
#include "physics/rigid_motion.hpp"

namespace comd {

struct Translation {
  WeightedMean position, velocity;
  WideSum squaredSpeeds;

  COMD_INLINE void merge(const Translation& other) {
    position.merge(other.position);
    velocity.merge(other.velocity);
    squaredSpeeds += other.squaredSpeeds;
  }
};

/// Returns whether there was any to take out. What rounding has left of it since an earlier call
/// stays, so that a restart which asks again has the bits of an unbroken run.
template <Backend B>
bool removeRigidMotion(B& backend, AtomStore& store, const RunSetup& setup) {
  constexpr double negligible = 1e-10;  // of the kinetic energy
  const AtomView atoms = store.view();
  const Box box = setup.domains.box();
  const BySpecies<double> weights = weightsOf(setup.potential.elements);

  const auto addAtom = [=] COMD_SHARED(std::size_t i, Translation & sums) {
    const double weight = weights[atoms.species[i]];
    sums.position.add(weight, box.wrap(atoms.position[i]));
    sums.velocity.add(weight, atoms.velocity[i], atoms.heldAxes(i));
    sums.squaredSpeeds += WideSum(weight * dot(atoms.velocity[i], atoms.velocity[i]));
  };
  const Translation sums = setup.ranks.merged(reduce<Translation>(backend, store.owned(), addAtom));
  const Vec3 centre = sums.position.value(), flow = sums.velocity.value();

  const auto addSpin = [=] COMD_SHARED(std::size_t i, Spin & spin) {
    spin.add(weights[atoms.species[i]], box.wrap(atoms.position[i]) - centre,
             atoms.velocity[i] - flow);
  };
  const Spin spin = setup.ranks.merged(reduce<Spin>(backend, store.owned(), addSpin));
  const Vec3 omega =
      setup.initial.dof().holdsAny() ? Vec3{} : spin.angularVelocity(freeAxesOf(box));

  const double rigid = sums.position.weight.x.value() * dot(flow, flow) + spin.squaredSpeeds(omega);
  if (rigid <= negligible * sums.squaredSpeeds.value()) return false;
  backend.forEach(store.owned(), [=] COMD_SHARED(std::size_t i) {
    const Vec3 carried = flow + cross(omega, box.wrap(atoms.position[i]) - centre);
    atoms.velocity.set(i, atoms.velocity[i] - freePart(carried, atoms.heldAxes(i)));
  });
  return true;
}

}  // namespace comd
