#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace comd {

class Backend;
class PairEngine;

namespace exitStatus {
inline constexpr int success = 0;  // PASS or WARN
inline constexpr int failed = 1;   // a self-check said FAIL
inline constexpr int refused = 2;  // bad input
inline constexpr int broken = 3;   // an error from CUDA, MPI or the system
}  // namespace exitStatus

/// Lets the tests stand between the time step and a back end's kernels.
using EngineWrapper =
    std::function<std::unique_ptr<PairEngine>(std::unique_ptr<PairEngine>, Backend&)>;

/// Parses, builds, runs and reports, on every rank. Returns the exit status.
int runProgram(const std::vector<std::string>& arguments, const EngineWrapper& wrap = {});

}  // namespace comd
