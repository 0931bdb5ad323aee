// --screen-team: rounds in which the ranks run the job in teams, drawn anew each time.
//
// Each rank first runs the job once by itself. That keeps broken ranks out of the teams, and gives
// the checksum to hold the teams to. A team cannot go on without one of its ranks, so a later error
// or hang ends the rounds for all.
#pragma once

#include "cli/screen/repeats.hpp"

namespace comd {

/// All `ranks` call this together. One that waits for others in vain never returns: it calls
/// `leave`, which must end the process.
void runTeamRounds(const Options& options, const Communicator& ranks, const Communicator& alone,
                   Repeater& repeater, Collection& collection, const std::function<void()>& leave);

}  // namespace comd
