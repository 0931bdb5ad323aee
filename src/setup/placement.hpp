// Where a job runs: the back end, the ranks that work, their grid and their threads.
#pragma once

#include <memory>
#include <string>

#include "engine/any_backend.hpp"
#include "parallel/node.hpp"
#include "setup/caller.hpp"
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
  std::string haloDamage;  // that one of the others did to its test pattern
  MemoryPlan memory;
  double availableBytes = 0;  // on this rank's GPU or node
  Location location;
  bool firstOnCard = false;  // of the ranks that share one
  std::string warning;       // for the verdict
};

// All ranks call these together. If the job cannot run, all throw InputError.

/// With `planOnly` nothing will run, so any grid and any size may be described.
Placement place(const System& system, const Caller& caller, bool planOnly,
                const Communicator& world);
/// Whether this rank would only share another's GPU, for a caller that has work to share out first.
bool wouldSleep(const Settings& settings, const Communicator& world);
/// Unless a skin was given, takes the one that suits the back end. It goes by the size of the job
/// and not by the clock, since the steps that are audited follow the lists.
void chooseSkin(System& system, const Placement& placement);
/// For a later stage on the same back end: chooses its skin, holds it to the memory that is left,
/// and returns its grid.
Int3 refit(System& system, Placement& placement);

}  // namespace comd
