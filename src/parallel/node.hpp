// What a rank may use of the machine it runs on.
#pragma once

#include <cstdint>
#include <string>

#include "parallel/communicator.hpp"

namespace comd {

struct ThreadChoice {
  int threads = 1;
  std::string reason;
};

/// Sets this rank's OpenMP thread count, so that the ranks of `node` share out its cores.
/// OMP_NUM_THREADS wins.
ThreadChoice shareOutCores(const Communicator& node);

/// Bytes of main memory that this node can still give, within its control group's limit.
std::uint64_t availableHostMemory();
std::uint64_t peakHostMemory();
std::string processorName();
std::string hostName();

}  // namespace comd
