// What ranks tell the one that reports.
#pragma once

#include <string>
#include <vector>

#include "cli/screen/trial.hpp"
#include "parallel/communicator.hpp"

namespace comd {

std::string letterOf(const Trial& trial);
/// Nothing if it is no such letter, or was damaged on its way.
std::optional<Trial> trialIn(std::string_view letter);

/// All ranks call this together. The first gets all locations, in rank order, and the others none.
std::vector<Location> gatherLocations(const Location& mine, const Communicator& ranks);

}  // namespace comd
