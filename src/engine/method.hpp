// What a method supplies. A method moves the atoms from one evaluation of the forces to the next,
// and is one header in methods/.
#pragma once

#include <concepts>

#include "checks/plain_step.hpp"
#include "engine/integrator.hpp"
#include "physics/elementary.hpp"

namespace comd {

// clang-format off
template <class M, class B>
concept Method = std::constructible_from<M, const RunSetup&> &&
    requires(M& method, State& state, StepMonitor<B>& monitor) {
  // What settings and checkpoints call it, and what people do.
  { M::key } -> std::convertible_to<const char*>;
  { M::name } -> std::convertible_to<const char*>;
  // Whether it takes a damping time and a target temperature.
  { M::holdsTemperature } -> std::convertible_to<bool>;
  // Moves all atoms, by one sweep of the monitor's. Integrator::kickAndDrift makes such a sweep.
  // The step's length and target temperature are in `state.plan`.
  // A GPU may record this once and play it for many steps, so only the sweep knows the step.
  method.move(state, monitor);
  // The same for one atom on the host, written plainly. The audits demand the same bits of both.
  { &M::replay } -> std::convertible_to<Replay>;
};
// clang-format on

/// A thermostat that acts on the ThermalMotion alone says so with a constant `keepsMomentum`. The
/// rows then give the temperature of that motion.
template <class M>
concept KeepsMomentum = M::keepsMomentum;

/// A method that wants the atoms' Motion in its StepPlan says, with a function of this name, at the
/// multiples of which step. That must divide Steering::cycle.
template <class M>
std::int64_t motionEvery(const Settings& settings) {
  if constexpr (requires { M::motionEvery(settings); }) return M::motionEvery(settings);
  return 0;
}

}  // namespace comd
