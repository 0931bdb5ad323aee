#pragma once

#include <string>

namespace comd {

/// Whether FLEET_FAULTS gives this rank that fault, in this repeat.
bool has(const std::string& fault);

}  // namespace comd
