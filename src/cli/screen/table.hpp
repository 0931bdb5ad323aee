#pragma once

#include <string>

#include "cli/screen/findings.hpp"

namespace comd {

/// The suspects first, then each kind of device, then the verdict. It is short for any rank count.
std::string tableOf(const Findings& findings);

}  // namespace comd
