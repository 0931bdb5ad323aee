#pragma once

#include <string>

#include "cli/screen/findings.hpp"

namespace comd {

/// The ranks with the suspects first, the bad links, each kind of device, and the verdict. It is
/// short for any rank count.
std::string tableOf(const Findings& findings);

}  // namespace comd
