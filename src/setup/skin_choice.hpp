#pragma once

#include "physics/units.hpp"
#include "setup/placement.hpp"

namespace comd {

/// Unless a skin was given, takes the one that suits the back end. It goes by the size of the job
/// and not by the clock, since the steps that are audited follow the lists.
inline void chooseSkin(const Config& config, System& system, Placement& placement) {
  constexpr double copper = 54;    // neighbours; the mean is far too low in a box with vacuum
  constexpr double crowded = 300;  // a thicker skin could pass the limit for a list
  const double neighbors = std::max(system.neighborsPerAtom(), copper);
  if (config.skin || neighbors > crowded) return;
  const Device& device = *placement.backend;
  const MethodSettings& method = system.settings.method;
  const double kelvin = std::max(system.initial.temperature.value_or(0), method.temperature);
  const double mass = system.potential.elements[0].mass * units::amu;
  const double pace = method.timeStep * std::sqrt(units::boltzmann * kelvin / mass);
  system.skin = device.skinFor(placement.memory.atoms * neighbors, system.potential.cutoff, pace,
                               system.settings.precision);
  placement.memory = MemoryPlan(config, system, placement.grid, device.bytesPerNeighbor());
}

}  // namespace comd
