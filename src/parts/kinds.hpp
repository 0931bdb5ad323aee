// The parts by their keys, for code that does not know them.
#pragma once

#include <map>

#include "parts/part.hpp"

namespace comd {

/// Each as it is before anything is given to it.
const std::map<std::string, OwnedPart>& partKinds();

}  // namespace comd
