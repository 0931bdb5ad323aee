#include "parallel/mpi_library.hpp"

std::string comd::mpiLibrary() { return {}; }
