#include "physics/integrator.hpp"

#include "physics/units.hpp"

namespace comd {

Integrator::Integrator(const Box& box, const Potential& potential, double timeStep,
                       const Thermostat& thermostat)
    : box(box), timeStep(timeStep) {
  if (thermostat.damping > 0) {
    // 1/exp(x) by its series, which unlike the C library's has the same bits everywhere. Any
    // value samples the right temperature, since the noise is matched to it.
    const double x = timeStep / thermostat.damping;
    memory = 1 / (1 + x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x / 24))));
  }
  for (std::size_t species = 0; species < potential.elements.size(); ++species) {
    mass[species] = potential.elements[species].mass * units::amu;
    halfKick[species] = 0.5 * timeStep / mass[species];
    noise[species] = std::sqrt((1 - memory * memory) * units::boltzmann * thermostat.temperature /
                               mass[species]);
  }
}

}  // namespace comd
