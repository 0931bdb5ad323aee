// An alloy's potential from one funcfl file for each element.
#pragma once

#include <span>

#include "formats/potential_file.hpp"

namespace comd {

/// By the rules of LAMMPS's pair style `eam`. Throws InputError if two files are of one element.
EamData mixFuncfl(std::span<const Funcfl> files);

}  // namespace comd
