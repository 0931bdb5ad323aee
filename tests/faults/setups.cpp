// Faults that last a whole run, as a slip in the source would. The back end is given other numbers
// than the audits, chosen so that it computes what the slip would.
#include <map>

#include "saboteur.hpp"

namespace comd {
namespace {

const std::map<std::string, void (*)(RunSetup&)> slips{
    // The integrator stores neither positions nor velocities.
    {"frozen", [](RunSetup& setup) { setup.settings.timeStep = 0; }},
    // Each drift is 0.1% too long. So are the kicks, but a lattice has no forces at first.
    {"long-drift", [](RunSetup& setup) { setup.settings.timeStep *= 1.001; }},
    {"heavy-atoms", [](RunSetup& setup) { setup.potential.elements[0].mass *= 1 + 1e-9; }},
    {"hot-start", [](RunSetup& setup) { *setup.initial.temperature *= 1.001; }},
    {"loud-noise", [](RunSetup& setup) { setup.settings.targetTemperature *= 1.01; }},
    {"other-seed", [](RunSetup& setup) { setup.settings.seed += 1; }},
    {"wrong-pressure", [](RunSetup& setup) { setup.settings.pressureControl->pressure += 0.01; }},
    {"fast-strain", [](RunSetup& setup) { setup.settings.straining->rate[2] *= 1.001; }},
    {"steep-ramp", [](RunSetup& setup) { setup.settings.ramp->steps -= 1; }},
    {"long-moves", [](RunSetup& setup) { *setup.settings.maxMove *= 1.001; }},
    {"keep-drift", [](RunSetup& setup) { setup.initial.removesRigidMotion = false; }},
    {"no-poisson", [](RunSetup& setup) { setup.settings.pressureControl->poissonRatio = 0; }},
    {"early-stop", [](RunSetup& setup) { setup.settings.minimize->force *= 100; }},
    {"loose-atoms",
     [](RunSetup& setup) {
       for (AtomState& atom : setup.initial.atoms) atom.held &= 3;
     }},
    // The lists serve for longer than the skin that the audits know of allows.
    {"late-rebuilds", [](RunSetup& setup) { setup.skin *= 2; }},
};

}  // namespace

void spoilSetup(const Sabotage& sabotage, RunSetup& setup) {
  const auto slip = slips.find(sabotage.fault);
  if (slip == slips.end()) return;
  slip->second(setup);
  announce(sabotage, setup.initial.step);
}

}  // namespace comd
