// What the interpolation of an EAM potential's tables gets wrong, for the atoms of one run. Both
// take this rank's part of a sample, at a measured step, and all ranks call them together.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "domain/run_setup.hpp"

namespace comd {

/// The mean of Embedding::energyOutsideForces, for CoMD's interpolation.
double meanEnergyOutsideForces(const Evaluator& evaluator, std::span<const AtomRecord> atoms,
                               const Communicator& ranks);

/// Mixed precision resamples the tables, which smooths over any step in them. Returns a warning if
/// its pair force is far from the one in double, at a distance that these atoms can reach.
std::optional<std::string> resamplingWarning(const RunSetup& setup, const Evaluator& mixed,
                                             std::span<const AtomRecord> atoms);

}  // namespace comd
