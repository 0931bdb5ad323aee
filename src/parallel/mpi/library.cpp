// What the MPI library says of itself.
#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "parallel/mpi/mpi_calls.hpp"
#include "parallel/mpi_library.hpp"

#if defined(OPEN_MPI) || defined(MVAPICH2_NUMVERSION)
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif
#endif

namespace comd {

std::string mpiLibrary() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  COMD_MPI(MPI_Get_library_version, text.data(), &length);
  text.resize(std::min(text.find('\n'), text.find('\0')));
  std::ranges::replace(text, '\t', ' ');
  return text;
}

bool MpiRuntime::readsGpuMemory() {
#if defined(CRAY_MPICH_VERSION)
  // With this set, MPI does not start unless the program is linked with its GPU transport layer.
  const char* enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return enabled != nullptr && std::string_view(enabled) == "1";
#elif defined(MPIX_GPU_SUPPORT_CUDA)    // MPICH 4
  int supported = 0;
  COMD_MPI(MPIX_GPU_query_support, MPIX_GPU_SUPPORT_CUDA, &supported);
  return supported != 0;
#elif defined(MPIX_CUDA_AWARE_SUPPORT)  // Open MPI and MVAPICH2
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

}  // namespace comd
