#pragma once

#include <string>

namespace comd {

/// What the MPI library that is loaded calls itself, in one line. Empty in a build without MPI.
std::string mpiLibrary();

}  // namespace comd
