// Faults that last a whole run, as a slip in the source would. The back end is given other numbers
// than the audits, chosen so that it computes what the slip would.
#include <map>

#include "saboteur.hpp"

namespace comd {
namespace {

void scaleMasses(RunSetup& setup, double factor) {
  for (Element& element : setup.potential.elements) element.mass *= factor;
}

const std::map<std::string, void (*)(RunSetup&)> slips{
    // The integrator stores neither positions nor velocities.
    {"frozen", [](RunSetup& setup) { setup.method.timeStep = 0; }},
    // Each drift is 0.1% too long, and the kicks are right.
    {"long-drift",
     [](RunSetup& setup) {
       setup.method.timeStep *= 1.001;
       scaleMasses(setup, 1.001);
     }},
    {"heavy-atoms", [](RunSetup& setup) { scaleMasses(setup, 1 + 1e-9); }},
    {"loud-noise", [](RunSetup& setup) { setup.method.temperature *= 1.01; }},
    {"other-seed", [](RunSetup& setup) { setup.method.seed += 1; }},
    // The lists serve for too long. The saboteur gives their search its right radius.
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
