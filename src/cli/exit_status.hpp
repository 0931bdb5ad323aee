// How the program ends, and what it says of errors.
#pragma once

#include <string>
#include <vector>

#include "checks/verdict.hpp"
#include "cli/console.hpp"

namespace comd {

namespace exitStatus {
inline constexpr int success = 0;  // PASS or WARN
inline constexpr int failed = 1;   // a self-check said FAIL, or WARN with --strict
inline constexpr int refused = 2;  // bad input
inline constexpr int broken = 3;   // an error from CUDA, MPI or the system
}  // namespace exitStatus

void printError(const std::string& message);
std::string messageOf(const std::exception& error);

/// Prints what could not be written, and returns the status for that.
int statusOfWrites(const Console& console, std::vector<std::string> problems = {});
int statusOfVerdict(const Verdict& verdict, bool strict, int writeStatus);

}  // namespace comd
