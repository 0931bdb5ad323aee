// Runs the job of a screen on one rank, by itself or in a team, and keeps what came of it.
#pragma once

#include <functional>

#include "api/simulation.hpp"
#include "cli/options.hpp"
#include "cli/screen/collection.hpp"

namespace comd {

/// It throws nothing: an error of this rank's own becomes the trial's failure.
class Repeater {
 public:
  /// Takes a card, for which it waits for the ranks of its node that cards are `dealtTo`.
  Repeater(const Options& options, const Instruments& instruments, const Communicator& dealtTo,
           Collection& collection);

  /// On the one rank of `alone`: once, and again until the screen is `seconds` old.
  void runAlone(const Communicator& alone, double seconds);
  /// Once, on the `ranks` of a team, which all call this. Returns why they refused the job, if so.
  std::string runInTeam(const Communicator& ranks, std::int64_t round, const Team& team);

  /// Sets why the job is refused, or that it is not. Returns the reason before.
  std::string setRefusal(std::string reason);
  /// After an error in a team, which a bad link may have caused. It counts against the team
  /// instead, if this rank can still run the job `alone`.
  void retry(const Communicator& alone);
  /// Ends the trial in the middle of a call that waits for other ranks.
  void strand(bool isTooLate);

  bool hasFailed() const { return !trial_.failure.empty(); }
  bool wasRefused() const { return trial_.refused; }
  bool usesCard() const { return config_.backend == "cuda"; }
  /// So far.
  Trial trial() const;
  /// Keeps in touch with the rank that collects the trials.
  void attend();

 private:
  struct Repeat;

  void chooseDevice(const Communicator& dealtTo);
  void guarded(const std::function<void()>& work);
  Repeat run(const Communicator& ranks);
  std::size_t file(Repeat& repeat, std::vector<Result>& results) const;
  void endTeamRepeat(Repeat repeat);

  Config config_;
  Caller caller_;
  const Instruments& instruments_;
  Collection& collection_;
  Trial trial_{.location = Location::here()};
  std::optional<TeamRepeat> underWay_;
  std::vector<Spell> spells_;  // one for each repeat that counts for the rate
  std::optional<EnergyMeter> meter_;
};

}  // namespace comd
