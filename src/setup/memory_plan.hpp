// What a job will need, worked out before anything is allocated.
#pragma once

#include <string>

#include "backend/device.hpp"
#include "setup/system.hpp"

namespace comd {

/// For one rank. These are estimates of jobs that may be absurd, so they are all doubles.
struct MemoryPlan {
  double atoms = 0, ghosts = 0;
  double backendBytes = 0;  // GPU memory, or main memory for OpenMP
  double hostBytes = 0;     // besides that, for reading and writing all atoms

  MemoryPlan() = default;
  MemoryPlan(const System& system, const Int3& grid, const ListMemory& lists);
};

/// That these ranks have the memory to take from a file. All of them call it together.
std::uint64_t mostAtomsToRead(const Communicator& ranks);

/// Such as "1.25 GB".
std::string bytesInWords(double bytes);

/// Throws InputError if the job passes a limit that no memory would lift.
void requireWithinLimits(const System& system, const MemoryPlan& plan);

}  // namespace comd
