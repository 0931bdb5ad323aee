// --screen: every rank runs the whole job by itself, or in teams, and the ranks are then held
// against each other.
#pragma once

#include "api/simulation.hpp"
#include "cli/options.hpp"

namespace comd {

/// All ranks call this together. Returns the exit status, or ends the job if a rank hangs.
int runScreen(Options options, const Communicator& world, const Instruments& instruments);

}  // namespace comd
