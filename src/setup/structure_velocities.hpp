// From what a structure file says of its atoms' motion to velocities in Å/fs.
#pragma once

#include <string>
#include <vector>

#include "formats/structure_file.hpp"
#include "parallel/communicator.hpp"
#include "settings/config.hpp"

namespace comd {

/// Converts each atom's `motion`, given each type's mass in amu, and returns any warnings. All
/// ranks call it together, and throw InputError if the unit is unknown.
std::vector<std::string> settleVelocities(Structure& structure, const std::vector<double>& masses,
                                          const Config& config, const Communicator& ranks);

}  // namespace comd
