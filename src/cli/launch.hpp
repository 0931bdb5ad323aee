#pragma once

namespace comd {

/// Throws InputError if MPI has one rank and the launcher says that it started several. Each of
/// those would run the whole job alone, and pass.
void refuseLoneProcess(int mpiRanks);

}  // namespace comd
