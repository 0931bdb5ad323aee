// Velocity Verlet: half a kick, a drift, new forces, half a kick. The two half kicks that meet
// between steps stay two roundings, even in one kernel, so that stopping to print or save changes
// nothing. A thermostat acts where they meet, on whole-step velocities.
//
// checks/plain_step.hpp has the plain form, to which the audits hold this one.
#pragma once

#include <cstdint>
#include <type_traits>

#include "engine/step_monitor.hpp"
#include "physics/units.hpp"

namespace comd {

/// By species, in the forms that the kernels use.
struct Masses {
  BySpecies<double> mass{};      // eV·fs²/Å²
  BySpecies<double> halfKick{};  // dt/2m
  bool several;

  Masses(const RunSetup& setup, double timeStep) : several(setup.potential.elements.size() > 1) {
    for (std::size_t species = 0; species < setup.potential.elements.size(); ++species) {
      mass[species] = setup.potential.elements[species].mass * units::amu;
      halfKick[species] = 0.5 * timeStep / mass[species];
    }
  }

  COMD_INLINE double kineticEnergy(std::size_t species, const Vec3& velocity) const {
    return 0.5 * mass[species] * dot(velocity, velocity);
  }
};

/// The velocity at a whole step.
COMD_INLINE Vec3 finishKick(const Vec3& velocity, const Vec3& kick, bool owed) {
  return velocity + kick * (owed ? 1 : 0);  // a branch would keep the loop scalar
}

/// As StepTally::farthestSquared has it.
COMD_INLINE std::uint32_t squaredTravel(const Triple<std::uint32_t>& listed, const Vec3& position) {
  const Triple<std::uint32_t> steps = coarsePlace(position) - listed;
  const Triple<float> travel{signedValue(steps.x), signedValue(steps.y), signedValue(steps.z)};
  return bitsOf(dot(travel, travel));
}

/// What a thermostat is told of an atom.
struct ThermostatInput {
  Vec3 velocity;  // Å/fs, at the whole step
  std::size_t species;
  std::uint64_t id;
  std::int64_t step;
  const AtomView& columns;  // for any of its other columns,
  std::size_t index;        // at this place
};

struct NoThermostat {};

/// Takes a run of atoms from `step` to the positions of the next one.
template <bool Alloy, bool Holds, class Thermostat>
struct KickAndDrift {
  static constexpr bool thermostatted = !std::is_same_v<Thermostat, NoThermostat>;

  Masses masses;
  Box box;
  double timeStep;  // fs
  bool kickOwed;
  Thermostat thermostat;

  COMD_INLINE void operator()(const AtomView& atoms, AtomRun run, std::int64_t step,
                              StepTally& tally) const {
    std::uint64_t stuck = 0;
    std::uint32_t farthestSquared = tally.farthestSquared;
    WideSum heat;
    COMD_INDEPENDENT
    for (std::size_t k = 0; k < run.count; ++k) {
      const std::size_t i = run.first + k;
      const std::size_t species = Alloy ? atoms.species[i] : 0;
      const std::uint32_t held = Holds ? atoms.held[i] : 0;
      const Vec3 kick = freePart(atoms.force[i], held) * masses.halfKick[species];
      const Vec3 start = atoms.position[i];
      const Triple<std::uint32_t> listed = atoms.listedAt[i];
      Vec3 velocity = finishKick(atoms.velocity[i], kick, kickOwed);
      if constexpr (thermostatted) {
        const double before = masses.kineticEnergy(species, velocity);
        velocity = freePart(
            thermostat(ThermostatInput{velocity, species, atoms.id[i], step, atoms, i}), held);
        heat += WideSum(masses.kineticEnergy(species, velocity) - before);
      }
      velocity = velocity + kick;
      atoms.velocity.set(i, velocity);

      const Vec3 move = velocity * timeStep;
      const bool allowed = allows(move);
      stuck |= allowed ? 0 : ~0ULL;
      const auto taken = [&](double length) { return zeroUnless(allowed, box.snapMove(length)); };
      const Vec3 end = start + Vec3{taken(move.x), taken(move.y), taken(move.z)};
      atoms.position.set(i, end);
      farthestSquared = greater(farthestSquared, squaredTravel(listed, end));
    }
    tally.farthestSquared = farthestSquared;
    if constexpr (thermostatted) tally.heat += heat;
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
};

/// The sweep of a Verlet step, for the methods to build on.
class Integrator {
 public:
  explicit Integrator(const RunSetup& setup) : setup_(setup) {}

  /// `thermostat(ThermostatInput)` gives an atom's new velocity. It is copied to the back end, and
  /// the energy that it adds is counted, so the drift check still applies.
  template <Backend B, class Thermostat = NoThermostat>
  void kickAndDrift(State& state, StepMonitor<B>& monitor,
                    const Thermostat& thermostat = {}) const {
    const bool owed = std::exchange(state.kickOwed, true);
    const double timeStep = state.plan.timeStep;
    const Masses masses(setup_, timeStep);
    const auto sweep = [&](auto alloy, auto holds) {
      monitor.sweep(KickAndDrift<decltype(alloy)::value, decltype(holds)::value, Thermostat>{
          masses, state.box, timeStep, owed, thermostat});
    };
    if (setup_.initial.dof().holdsAny()) return sweep(std::true_type{}, std::true_type{});
    if constexpr (std::is_same_v<Thermostat, NoThermostat>) {
      if (!masses.several) return sweep(std::false_type{}, std::false_type{});
    }
    sweep(std::true_type{}, std::false_type{});
  }

 private:
  const RunSetup& setup_;
};

}  // namespace comd
