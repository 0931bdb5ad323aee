// What a job is, whatever machine runs it and whatever it writes. Logs and reports state this, and
// the bundled figures belong to the job that has none of it.
#pragma once

#include "setup/system.hpp"

namespace comd {

/// Each setting that can change the final state and is not that of `CoMD -e`, under its long flag.
/// The size of a crystal is left out, so that the runs of a sweep are one job.
JobIdentity identityOf(const System& system, const Config& config);

/// As a JSON object on one line.
std::string textOf(const JobIdentity& job);

}  // namespace comd
