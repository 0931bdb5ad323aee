// The three places that atoms come from. Each completes a System.
#pragma once

#include "setup/system.hpp"

namespace comd {

void startFromCrystal(System& system, const Config& config, const Communicator& ranks);
void startFromStructure(System& system, const Config& config, const Communicator& ranks);
void startFromCheckpoint(System& system, const Config& config, const Communicator& ranks);

/// Loads the potential that the settings name, and fills in their elements if there are none. With
/// `skipUnknown`, elements that the file lacks are left out for the caller to complain of.
void loadPotential(System& system, const Communicator& ranks, bool skipUnknown = false);

/// The species number of an element, or -1.
int speciesOf(const Potential& potential, const std::string& element);

}  // namespace comd
