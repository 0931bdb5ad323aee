// Velocity Verlet: half a kick, a drift, new forces, half a kick. The two half kicks that meet
// between steps stay two roundings, even in one kernel, so that stopping to print or save changes
// nothing. A Langevin thermostat acts where they meet, on whole-step velocities.
#pragma once

#include <cstdint>

#include "checks/tallies.hpp"
#include "physics/atoms.hpp"
#include "physics/box.hpp"
#include "physics/potential.hpp"
#include "physics/random.hpp"

namespace comd {

struct Thermostat {
  double damping = 0;      // fs; 0 means no thermostat
  double temperature = 0;  // K
};

/// The step whose forces the atoms hold.
struct StepInHand {
  std::int64_t number;
  bool kickOwed;  // its second half kick
  Expectation expected;
};

struct Integrator {
  /// In one step, in Å. An atom that would go further stays put and fails the run, so positions
  /// are always finite and near their cells.
  static constexpr double longestMove = 1;

  Box box;
  double timeStep = 0;  // fs
  bool alloy = false;
  BySpecies<double> mass{};      // eV·fs²/Å²
  BySpecies<double> halfKick{};  // dt/2m
  double memory = 1;             // of its velocity that the thermostat leaves an atom
  BySpecies<double> noise{};     // Å/fs

  Integrator(const Box& box, const Potential& potential, double timeStep,
             const Thermostat& thermostat);

  COMD_INLINE int speciesOf(const AtomView& atoms, std::size_t i) const {
    return alloy ? atoms.species[i] : 0;
  }
  COMD_INLINE double kineticEnergy(int species, const Vec3& velocity) const {
    return 0.5 * mass[species] * dot(velocity, velocity);
  }

  /// The velocity at `step`.
  COMD_INLINE Vec3 finishKick(const AtomView& atoms, std::size_t i, const Vec3& force,
                              const StepInHand& step) const {
    const Vec3 velocity = atoms.velocity[i];
    return step.kickOwed ? velocity + force * halfKick[speciesOf(atoms, i)] : velocity;
  }

  /// Takes atom i from `step` to the positions of the next one.
  template <bool Thermostatted>
  COMD_INLINE void kickAndDrift(const AtomView& atoms, std::size_t i, const StepInHand& step,
                                StepTally& tally) const {
    const int species = speciesOf(atoms, i);
    const Vec3 force = atoms.force[i];
    const Vec3 start = atoms.position[i];
    const Triple<std::uint32_t> listed = atoms.listedAt[i];
    Vec3 velocity = finishKick(atoms, i, force, step);
    if constexpr (Thermostatted) {
      const double before = kineticEnergy(species, velocity);
      velocity =
          velocity * memory + gaussianVector(StepStream(atoms.id[i], step.number)) * noise[species];
      tally.heat += WideSum(kineticEnergy(species, velocity) - before);
    }
    velocity = velocity + force * halfKick[species];
    atoms.velocity.set(i, velocity);

    const Vec3 move = velocity * timeStep;
    const double moveSquared = dot(move, move);
    if (!(moveSquared <= longestMove * longestMove)) [[unlikely]] {
      tally.report(moveSquared > 0 ? Fault::jumped : Fault::notFinite, atoms, i);
      return;
    }
    const Vec3 end = start + Vec3{box.snapMove(move.x), box.snapMove(move.y), box.snapMove(move.z)};
    atoms.position.set(i, end);
    const Triple<float> travelled{signedValue(coarseCoordinate(end.x) - listed.x),
                                  signedValue(coarseCoordinate(end.y) - listed.y),
                                  signedValue(coarseCoordinate(end.z) - listed.z)};
    tally.farthestSquared = greater(tally.farthestSquared, dot(travelled, travelled));
  }

  /// Completes `step` for atom i, and adds the atom to the row's totals.
  COMD_INLINE void kickAndMeasure(const AtomView& atoms, std::size_t i, const StepInHand& step,
                                  RowTally& tally) const {
    AtomState atom = atoms.state(i);
    const double potential = atoms.energy[i];
    tally.virial += WideSum(atoms.virial[i]);
    atom.velocity = finishKick(atoms, i, atoms.force[i], step);
    atoms.velocity.set(i, atom.velocity);

    const double kinetic = kineticEnergy(speciesOf(atoms, i), atom.velocity);
    if (!(magnitude(potential) + kinetic <= WideSum::termLimit)) {
      tally.step.report(Fault::notFinite, atoms, i);
    }
    tally.potential += WideSum(potential);
    tally.kinetic += WideSum(kinetic);
    tally.ids += idHash(atom.id);
    atom.position = box.wrap(atom.position);
    tally.checksum += stateHash(atom);
  }
};

}  // namespace comd
