// A stage is a stretch of steps with one set of settings. Its ramp, strain and barostat
// count from where it began, and a restart that changes none of their settings goes on with them.
#pragma once

#include "setup/system.hpp"

namespace comd {

/// Completes a System, now that its box and its atoms are known. Throws
/// InputError.
void settleStage(System& system, const Config& config);

/// Such as "xy", or "none".
std::string nameOf(const Axes& periodic);
std::vector<std::string> namesOf(const TriangleOf<bool>& components);

}  // namespace comd
