// The loop over printed rows, with the audits, dumps and checkpoints between them.
#pragma once

#include "io/console.hpp"
#include "outcome.hpp"
#include "setup/system.hpp"

namespace comd {

/// From now on, SIGTERM and SIGUSR1 make the run save and stop.
void catchStopSignals();

/// A failed check ends the run early, with its reason in the verdict.
Outcome runSteps(const Options& options, const System& system, const SimulationSetup& setup,
                 Simulation& simulation, Backend& backend, const Console& console);

}  // namespace comd
