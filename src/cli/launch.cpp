#include "cli/launch.hpp"

#include <cstdlib>

#include "parallel/mpi_library.hpp"
#include "support/errors.hpp"

namespace comd {

void refuseLoneProcess(int mpiRanks) {
  if (mpiRanks > 1) return;
  // The innermost launcher decides: mpirun's ranks inherit the task count of its daemons' srun.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* value = std::getenv(variable);
    if (value == nullptr) continue;
    const long started = std::strtol(value, nullptr, 10);
    if (started <= 1) return;
    const std::string library = mpiLibrary();
    throw InputError(
        "the launcher started {} processes ({}), but each is alone: {}. If each is meant to run a "
        "job of its own, give --task-farm",
        started, variable,
        library.empty() ? "this build has no MPI"
                        : "use srun with the right --mpi, or the mpirun of " +
                              library.substr(0, library.find(',')));
  }
}

}  // namespace comd
