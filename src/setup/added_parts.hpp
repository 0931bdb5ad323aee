// Adding parts and groups to a simulation's settings, and what a stage does with them. On bad input
// these throw InputError.
#pragma once

#include "parts/part.hpp"
#include "setup/system.hpp"

namespace comd {

inline constexpr int mostParts = 200;

/// It gets a name if it has none, its first step and its memories. Returns it.
const Part& addPart(CheckpointHeader& header, std::unique_ptr<Part> part);
/// Returns it.
std::shared_ptr<const Part> removePart(Settings& settings, const std::string& name);
/// The atoms have moved without a step, so no later part may share the places that these keep.
void ageAnchors(Parts& parts);
/// Its bit, which is a free one if the group is new.
std::uint32_t nameGroup(Settings& settings, const std::string& name);

/// Throws InputError unless the part can act on this system, among the parts that it has.
void checkPart(Part& part, const System& system);
void checkSelection(const Selection& atoms, const System& system);

/// Completes a stage: the fixes that its flags stand for, what all parts need, whether they fit
/// together, and whether they simply go on.
void settleParts(System& system);

}  // namespace comd
