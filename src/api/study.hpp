// A simulation that is told what to do call by call, as a script does it: docs/python.md has the
// rules. The first Config gives the defaults of each kind of stage, and until the first step the
// calls describe the start anew. A call that is refused changes nothing.
#pragma once

#include "api/simulation.hpp"

namespace comd {

class Study {
 public:
  /// All that the future of a study depends on, but for its files.
  struct Memory {
    Config first;                    // with the output and machine settings of all calls since
    Config inEffect;                 // what the present stage was asked
    std::optional<double> drawnFor;  // K: the last temperature that velocities were drawn for
    Inputs inputs;
    /// The atoms are then `inputs.checkpoint`, and no longer those of `first`.
    bool hasBegun = false;
  };

  /// `atoms` are this rank's share. Without them, `first` says where the atoms come from.
  Study(Config first, std::shared_ptr<const Structure> atoms, const Communicator& ranks,
        const Caller& caller);
  /// A copy.
  Study(Memory memory, const Communicator& ranks, const Caller& caller);
  Memory memory();

  /// Begins the stage that a call asks for, unless that is the present one, and goes to its first
  /// row.
  Outcome prepare(bool minimizes, std::int64_t steps, Config given, Observer& observer);
  /// After that.
  Outcome run(std::int64_t steps, Observer& observer, bool pauses = false);
  void replaceAtoms(std::shared_ptr<const Structure> atoms);

  bool hasBegun() const { return memory_.hasBegun; }

  Simulation& simulation();
  /// Once its atoms or its box have been changed, the start is not described again.
  void markBegun();

 private:
  void describeStart(const Config& config);
  Config firstConfig(std::optional<bool> minimizes) const;
  Config nextConfig(bool minimizes, const Config& given, bool draws);
  bool asksNothingNew(const Config& given) const;
  void entered(const Config& config);
  Config withPausedDump(const Config& given);

  Memory memory_;
  Communicator ranks_;
  Caller caller_;
  std::map<std::string, Config> pausedDumps_;  // what they were asked, by path
  std::optional<Simulation> simulation_;
};

}  // namespace comd
