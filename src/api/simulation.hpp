// The library's face:
//
//   const MpiRuntime mpi;
//   Simulation copper({.eam = true, .cells = {10, 10, 10}});
//   const Outcome outcome = copper.run(100);
//
// Any number of simulations may live in one process, called from one thread at a time. Each has
// its own back end and its own group of ranks, and frees them.
#pragma once

#include <functional>
#include <memory>

#include "api/observer.hpp"
#include "api/on_card.hpp"
#include "api/outcome.hpp"
#include "setup/halo_choice.hpp"
#include "setup/handover.hpp"

namespace comd {

class Run;

/// Lets a test damage what a back end is given, while the audits go by the truth.
struct Instruments {
  std::function<void(RunSetup&)> changeSetup;
  std::function<std::unique_ptr<PairEngine>(std::unique_ptr<PairEngine>, const System&, Device&)>
      wrapEngine;
  TransportWrapper wrapTransport;
};

/// All of its ranks make every call together, and on bad input all throw InputError.
class Simulation {
 public:
  /// Reads the input and chooses where to run. The atoms are made by the first `run`, so a job that
  /// cannot fit is refused in time.
  explicit Simulation(Config config, const Communicator& ranks = Communicator::world(),
                      Instruments instruments = {});
  ~Simulation();
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  const Config& config() const { return config_; }
  const System& system() const { return system_; }
  const Placement& placement() const { return placement_; }
  /// False on a rank that would only share another's GPU. Such a rank must not call what follows.
  bool works() const { return placement_.backend != nullptr; }

  /// Takes more steps, and returns the outcome of all so far. The state does not depend on how the
  /// steps are cut into calls. A failed check ends the simulation, with its reason in the verdict.
  Outcome run(std::int64_t steps, Observer& observer);
  Outcome run(std::int64_t steps);
  /// Only makes the atoms and the first row, as the first `run` otherwise does.
  Outcome open(Observer& observer);
  /// After one of those, unless a check has failed: the state, for a checkpoint or for the next
  /// stage's Config.
  Handover handover();
  /// Likewise, as a checkpoint.
  void save(const std::string& path);

 private:
  void forgetFirstAtoms();
  Outcome withRun(const std::function<Outcome(Run&)>& work);

  Config config_;
  Instruments instruments_;
  Communicator ranks_;
  System system_;
  std::optional<OnCard> onCard_{std::in_place};  // while the members below are made and destroyed
  Placement placement_;
  std::unique_ptr<Run> run_;
  double joules_ = 0;  // this rank's part, in all calls of `run`; NaN if it is not known
};

}  // namespace comd
