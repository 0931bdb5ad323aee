#pragma once

#include <string>
#include <vector>

#include "api/simulation.hpp"

namespace comd {

namespace exitStatus {
inline constexpr int success = 0;  // PASS or WARN
inline constexpr int failed = 1;   // a self-check said FAIL, or WARN with --strict
inline constexpr int refused = 2;  // bad input
inline constexpr int broken = 3;   // an error from CUDA, MPI or the system
}  // namespace exitStatus

/// Parses, builds, runs and reports, on every rank. Returns the exit status.
int runProgram(const std::vector<std::string>& arguments, const Instruments& instruments = {});

}  // namespace comd
