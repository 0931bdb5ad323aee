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
  double timeStep = 0;           // fs
  BySpecies<double> mass{};      // eV·fs²/Å²
  BySpecies<double> halfKick{};  // dt/2m
  double memory = 1;             // of its velocity that the thermostat leaves an atom
  BySpecies<double> noise{};     // Å/fs

  Integrator(const Box& box, const Potential& potential, double timeStep,
             const Thermostat& thermostat);

  COMD_INLINE double kineticEnergy(std::size_t species, const Vec3& velocity) const {
    return 0.5 * mass[species] * dot(velocity, velocity);
  }

  /// The velocity at `step`.
  COMD_INLINE static Vec3 finishKick(const Vec3& velocity, const Vec3& kick,
                                     const StepInHand& step) {
    return velocity + kick * (step.kickOwed ? 1 : 0);  // a branch would keep the loop scalar
  }

  /// Takes a run of atoms from `step` to the positions of the next one.
  template <bool Alloy, bool Thermostatted>
  COMD_INLINE void kickAndDrift(const AtomView& atoms, AtomRun run, const StepInHand& step,
                                StepTally& tally) const {
    std::uint64_t stuck = 0;
    std::uint32_t farthestSquared = tally.farthestSquared;
    WideSum heat;
    COMD_INDEPENDENT
    for (std::size_t k = 0; k < run.count; ++k) {
      const std::size_t i = run.first + k;
      const std::size_t species = Alloy ? atoms.species[i] : 0;
      const Vec3 kick = atoms.force[i] * halfKick[species];
      const Vec3 start = atoms.position[i];
      const Triple<std::uint32_t> listed = atoms.listedAt[i];
      Vec3 velocity = finishKick(atoms.velocity[i], kick, step);
      if constexpr (Thermostatted) {
        const double before = kineticEnergy(species, velocity);
        velocity = velocity * memory +
                   gaussianVector(StepStream(atoms.id[i], step.number)) * noise[species];
        heat += WideSum(kineticEnergy(species, velocity) - before);
      }
      velocity = velocity + kick;
      atoms.velocity.set(i, velocity);

      const Vec3 move = velocity * timeStep;
      const bool allowed = allows(move);
      stuck |= allowed ? 0 : ~0ULL;
      const auto taken = [&](double length) { return zeroUnless(allowed, box.snapMove(length)); };
      const Vec3 end = start + Vec3{taken(move.x), taken(move.y), taken(move.z)};
      atoms.position.set(i, end);
      const Triple<float> travelled{signedValue(coarseCoordinate(end.x) - listed.x),
                                    signedValue(coarseCoordinate(end.y) - listed.y),
                                    signedValue(coarseCoordinate(end.z) - listed.z)};
      farthestSquared = greater(farthestSquared, bitsOf(dot(travelled, travelled)));
    }
    tally.farthestSquared = farthestSquared;
    if constexpr (Thermostatted) tally.heat += heat;
    if (stuck != 0) reportStuck(atoms, run, tally);
  }

  COMD_INLINE static bool allows(const Vec3& move) {
    return dot(move, move) <= longestMove * longestMove;
  }
  COMD_INLINE void reportStuck(const AtomView& atoms, AtomRun run, StepTally& tally) const {
    for (std::size_t i = run.first; i < run.first + run.count; ++i) {
      const Vec3 move = atoms.velocity[i] * timeStep;
      if (!allows(move))
        tally.report(dot(move, move) > 0 ? Fault::jumped : Fault::notFinite, atoms, i);
    }
  }

  /// Completes `step` for atom i, and adds the atom to the row's totals.
  COMD_INLINE void kickAndMeasure(const AtomView& atoms, std::size_t i, const StepInHand& step,
                                  RowTally& tally) const {
    AtomState atom = atoms.state(i);
    const double potential = atoms.energy[i];
    tally.virial += WideSum(atoms.virial[i]);
    atom.velocity = finishKick(atom.velocity, atoms.force[i] * halfKick[atom.species], step);
    atoms.velocity.set(i, atom.velocity);

    const double kinetic = kineticEnergy(atom.species, atom.velocity);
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
