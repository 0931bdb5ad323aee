// Two atoms of a structure in nearly one place, which is mostly a duplicate across the box's faces.
#pragma once

#include <string>

#include "checks/atom_names.hpp"
#include "setup/structure_cell.hpp"

namespace comd {

/// All ranks throw InputError for the pair that comes first in the file.
void refuseOverlaps(const Structure& structure, const StructureCell& cell, const Config& config,
                    const AtomNames& names, const Communicator& ranks);

}  // namespace comd
