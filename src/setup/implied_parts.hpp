// The parts that flags stand for. `--swap` and `--thermostat nose-hoover` always do. The other
// thermostats and --strain-rate have time loops of their own, and become fixes only where there are
// other fixes.
#pragma once

#include "setup/system.hpp"

namespace comd {

/// Puts them in front of the settings' other parts. One that the stage before had too keeps its
/// state. Returns whether all are such. Throws InputError.
bool implyParts(System& system);

}  // namespace comd
