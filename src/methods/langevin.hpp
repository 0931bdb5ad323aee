// Langevin dynamics: before each Verlet step an atom keeps a share m of its velocity, and gets the
// noise that makes up the rest of the target temperature,
//
//   v ← m·v + √((1 − m²)·kT/mass)·ξ,   with m ≈ exp(−dt/damping) and ξ three Gaussian numbers.
#pragma once

#include "engine/method.hpp"
#include "physics/random.hpp"

namespace comd {

class Langevin {
 public:
  static constexpr const char* key = "langevin";
  static constexpr const char* name = "Langevin";
  static constexpr bool holdsTemperature = true;

  struct Bath {
    double memory;
    BySpecies<double> noise;  // Å/fs
    std::uint64_t noiseKey;

    COMD_INLINE Vec3 operator()(const ThermostatInput& atom) const {
      return atom.velocity * memory +
             gaussianVector(StepStream(atom.id, atom.step, noiseKey)) * noise[atom.species];
    }
  };

  explicit Langevin(const RunSetup& setup) : setup_(setup), integrator_(setup) {}

  template <Backend B>
  void move(State& state, StepMonitor<B>& monitor) const {
    const StepPlan& plan = state.plan;
    Bath bath{memoryOf(plan.timeStep / setup_.settings.damping), {}, setup_.settings.noiseKey()};
    const Masses masses(setup_, plan.timeStep);
    for (std::size_t species = 0; species < setup_.potential.elements.size(); ++species) {
      bath.noise[species] = std::sqrt((1 - bath.memory * bath.memory) * units::boltzmann *
                                      plan.temperature / masses.mass[species]);
    }
    integrator_.kickAndDrift(state, monitor, bath);
  }

  static void replay(const PlainStep& plain, AtomState& atom, const Vec3& force,
                     std::int64_t step) {
    const Settings& settings = plain.settings();
    const double x = plain.plan().timeStep / settings.damping;
    double growth = x / 24;
    for (const double coefficient : {1.0 / 6, 1.0 / 2, 1.0}) growth = x * (coefficient + growth);
    const double m = 1 / (1 + growth);
    const double spread =
        std::sqrt((1 - m * m) * units::boltzmann * plain.plan().temperature / plain.massOf(atom));
    atom.velocity =
        atom.velocity * m + gaussianVector(StepStream(atom.id, step, settings.noiseKey())) * spread;
    plain.halfKick(atom, force);
    plain.drift(atom);
  }

 private:
  /// 1/exp(x) by its series, which unlike the C library's has the same bits everywhere. Any value
  /// samples the right temperature, since the noise is matched to it.
  static double memoryOf(double x) {
    return 1 / (1 + x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x / 24))));
  }

  const RunSetup& setup_;
  Integrator integrator_;
};

}  // namespace comd
