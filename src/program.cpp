#include "program.hpp"

#include <cstdio>

#include "backend/pair_engine.hpp"
#include "io/console.hpp"
#include "io/report.hpp"
#include "run.hpp"
#include "setup/placement.hpp"
#include "setup/system.hpp"
#include "support/errors.hpp"
#include "version.hpp"

namespace comd {
namespace {

/// Runs `work` on the ranks of a group. Bad input is thrown by all of them, and printed by one.
template <class Work>
int statusOf(const Communicator& ranks, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    if (ranks.isRoot()) fmt::print(stderr, "CoMD: error: {}\n", error.what());
    return exitStatus::refused;
  }
}

int simulate(const Options& options, System system, const Placement& placement,
             const EngineWrapper& wrap) {
  const Communicator& ranks = placement.workers;
  Backend& backend = *placement.backend;
  const Console console(ranks.isRoot());
  console.describe(options, system, placement);
  if (options.plan) return exitStatus::success;

  Outcome outcome;
  {
    const auto timer = backend.timers.time(Timer::total);
    const SimulationSetup setup = makeSetup(options, system, ranks, placement.grid);
    std::unique_ptr<PairEngine> engine =
        backend.makeEngine(system.potential, system.settings.precision);
    if (wrap) engine = wrap(std::move(engine), backend);
    const std::unique_ptr<Simulation> simulation = backend.simulate(setup, std::move(engine));
    outcome = runSteps(options, system, setup, *simulation, backend, console);
  }
  outcome.takeStock(ranks, backend);
  console.conclude(outcome);
  if (ranks.isRoot()) writeReports(options, system, placement, outcome);
  return outcome.verdict.failed() ? exitStatus::failed : exitStatus::success;
}

int runJob(const std::vector<std::string>& arguments, const EngineWrapper& wrap) {
  const Communicator world = Communicator::world();
  Options options;
  world.together([&] { options = parseOptions(arguments); });
  if (options.help || options.version) {
    if (world.isRoot())
      fmt::print("{}",
                 options.help ? usage(options.programName) : fmt::format("CoMD {}\n", version()));
    return exitStatus::success;
  }
  if (!options.checkpoint.empty()) catchStopSignals();

  System system = describeSystem(options, world);
  const Placement placement = place(options, system, world);
  const Communicator& workers = placement.workers;
  const auto work = [&] {
    // A structure's atoms are shared among the ranks that read it.
    if (workers.size() != world.size()) system = describeSystem(options, workers);
    return simulate(options, std::move(system), placement, wrap);
  };
  return world.maxAsleep(placement.backend ? statusOf(workers, work) : exitStatus::success);
}

}  // namespace

int runProgram(const std::vector<std::string>& arguments, const EngineWrapper& wrap) {
  const Communicator world = Communicator::world();
  try {
    return statusOf(world, [&] { return runJob(arguments, wrap); });
  } catch (const std::exception& error) {
    // The other ranks know nothing of this, and would wait for ever.
    const bool memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    std::fflush(stdout);
    fmt::print(stderr, "CoMD: error on rank {}: {}\n", world.rank(),
               memory ? "out of memory" : error.what());
    MpiRuntime::abort(exitStatus::broken);
  }
}

}  // namespace comd
