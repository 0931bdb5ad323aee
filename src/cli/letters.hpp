// What ranks tell the one that reports.
#pragma once

#include <string>
#include <vector>

#include "cli/screen/trial.hpp"
#include "parallel/communicator.hpp"

namespace comd {

std::string letterOf(const Trial& trial);
Trial trialIn(const std::string& letter);

/// All ranks call this together. The first gets all locations, in rank order, and the others none.
std::vector<Location> gatherLocations(const Location& mine, const Communicator& ranks);

}  // namespace comd
