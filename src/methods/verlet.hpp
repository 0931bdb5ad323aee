// Newton's equations, by velocity Verlet. The total energy is conserved.
#pragma once

#include "engine/method.hpp"

namespace comd {

class Verlet {
 public:
  static constexpr const char* key = "none";  // no thermostat
  static constexpr const char* name = "velocity Verlet";
  static constexpr bool holdsTemperature = false;

  explicit Verlet(const RunSetup& setup) : integrator_(setup) {}

  template <Backend B>
  void move(State& state, StepMonitor<B>& monitor) const {
    integrator_.kickAndDrift(state, monitor);
  }

  static void replay(const PlainStep& plain, AtomState& atom, const Vec3& force,
                     std::int64_t /*step*/) {
    plain.halfKick(atom, force);
    plain.drift(atom);
  }

 private:
  Integrator integrator_;
};

}  // namespace comd
