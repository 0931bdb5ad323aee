// Stochastic velocity rescaling (Bussi, Donadio and Parrinello, 2007). Every few steps, all
// velocities are scaled by one random factor, which is drawn so that the kinetic energy relaxes to
// its canonical distribution. They are scaled about the centre of mass, so momentum is conserved.
#pragma once

#include "engine/method.hpp"
#include "physics/random.hpp"

namespace comd {

class Csvr {
 public:
  static constexpr const char* key = "csvr";
  static constexpr const char* name = "stochastic velocity rescaling";
  static constexpr bool holdsTemperature = true;
  static constexpr bool keepsMomentum = true;

  struct Rescaling {
    double factor;
    Vec3 flow;  // Å/fs

    COMD_INLINE Vec3 operator()(const ThermostatInput& atom) const {
      return flow + (atom.velocity - flow) * factor;
    }
  };

  explicit Csvr(const RunSetup& setup) : setup_(setup), integrator_(setup) {}

  static std::int64_t motionEvery(const Settings& settings) {
    if (settings.maxMove) return 1;
    return Steering::intervalWithin(settings.damping / 10, settings.timeStep, 10);
  }

  template <Backend B>
  void move(State& state, StepMonitor<B>& monitor) const {
    if (const auto rescaling = rescalingFor(setup_, state.plan, state.step))
      return integrator_.kickAndDrift(state, monitor, *rescaling);
    integrator_.kickAndDrift(state, monitor);
  }

  static void replay(const PlainStep& plain, AtomState& atom, const Vec3& force,
                     std::int64_t step) {
    if (const auto rescaling = rescalingFor(plain.setup(), plain.plan(), step))
      atom.velocity = rescaling->flow + (atom.velocity - rescaling->flow) * rescaling->factor;
    plain.halfKick(atom, force);
    plain.drift(atom);
  }

 private:
  static std::optional<Rescaling> rescalingFor(const RunSetup& setup, const StepPlan& plan,
                                               std::int64_t step) {
    if (!plan.readings.motion) return {};
    const auto [flow, degrees, kinetic] = ThermalMotion(*plan.readings.motion, setup.initial.dof());
    if (degrees < 1 || !(kinetic > 0)) return {};

    const Settings& settings = setup.settings;
    const double elapsed = static_cast<double>(motionEvery(settings)) * plan.timeStep;
    StepStream stream(StepStream::thermostat, step, settings.noiseKey());
    const double growth = canonicalGrowth(stream, elapsed / settings.damping, units::boltzmann,
                                          plan.temperature, kinetic, degrees);
    return Rescaling{std::sqrt(growth), flow};
  }

  const RunSetup& setup_;
  Integrator integrator_;
};

}  // namespace comd
