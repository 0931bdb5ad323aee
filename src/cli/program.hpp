#pragma once

#include <string>
#include <vector>

#include "api/simulation.hpp"
#include "cli/exit_status.hpp"

namespace comd {

/// Parses, builds, runs and reports, on every rank. Returns the exit status.
int runProgram(const std::vector<std::string>& arguments, const Instruments& instruments = {});

}  // namespace comd
