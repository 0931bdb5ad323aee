// Two atoms of a structure in nearly one place, which is mostly a duplicate across the box's faces.
#pragma once

#include <string>

#include "checks/atom_names.hpp"
#include "formats/structure_file.hpp"
#include "parallel/communicator.hpp"

namespace comd {

/// All ranks throw InputError for the pair that comes first in the file.
void refuseOverlaps(const Structure& structure, const std::string& path, const AtomNames& names,
                    const Communicator& ranks);

}  // namespace comd
