// Where a job runs: the back end, the ranks that work, their grid and their threads.
#pragma once

#include <memory>
#include <string>

#include "engine/any_backend.hpp"
#include "parallel/node.hpp"
#include "setup/location.hpp"
#include "setup/memory_plan.hpp"

namespace comd {

struct Placement {
  std::unique_ptr<AnyBackend> backend;  // none on a rank that sleeps
  std::string reason;                   // for this back end
  Communicator workers;
  int sleepers = 0;
  Int3 grid;
  ThreadChoice threads;
  std::unique_ptr<HaloTransport> transport;
  std::string halo;        // the transport; empty if no ghost travels
  std::string haloReason;  // for that one, and against the others
  MemoryPlan memory;
  double availableBytes = 0;  // on this rank's GPU or node
  Location location;
  bool firstOnCard = false;  // of the ranks that share one
  std::string warning;       // for the verdict
};

/// All ranks call this together. If the job cannot run, all throw InputError.
Placement place(const Config& config, const System& system, const Communicator& world);

}  // namespace comd
