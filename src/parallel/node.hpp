// What a rank may use of the machine it runs on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "parallel/communicator.hpp"

namespace comd {

struct ThreadChoice {
  int threads = 1;
  std::string reason;
  std::string idleCores;  // says so, if the ranks' binding leaves half the node or more unused
};

/// A rank's part of a node on which each rank runs a simulation of its own.
struct NodeShare {
  int ranks = 1;
  ThreadChoice threads;
};

/// Sets this rank's OpenMP thread count, so that the ranks of `node` share out its cores, or the
/// quota of their control group. OMP_NUM_THREADS wins.
ThreadChoice shareOutCores(const Communicator& node);
/// This process's number among those that its launcher started on this node, if it says.
std::optional<int> rankOnNode();

/// The processors that this rank may run on, as in "0-3,8".
std::string allowedCores();

/// Bytes of main memory that this node can still give, within its control group's limit.
std::uint64_t availableHostMemory();
std::uint64_t peakHostMemory();
std::string processorName();
std::string hostName();

}  // namespace comd
