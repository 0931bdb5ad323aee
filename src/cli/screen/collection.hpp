// Brings the trials of a screen to one rank, whichever ranks hang.
//
// As they work, all ranks tell rank 0 what they have found, every few seconds. Rank 0 collects
// until the time limit. If it hangs itself, the others hear nothing from it and turn to the last
// rank, which is likely on another node; then to rank 1, and so on. If no rank is left to collect,
// a thread of rank 0 reports that.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <vector>

#include "cli/screen/trial.hpp"
#include "parallel/mailbox.hpp"

namespace comd {

class Collection {
 public:
  using Trials = std::vector<Trial>;  // in rank order
  using Reader = std::function<void(Trials)>;

  /// All ranks make theirs together, and the `limit` in seconds runs from then. Until then, rank 0
  /// shows the trials to `meanwhile` every few seconds. `lastResort` is called on that thread, so
  /// it must not communicate, and has to end the process.
  Collection(const Communicator& world, double limit, Reader meanwhile, Reader lastResort);

  /// Since it was made.
  double seconds() const;
  const std::vector<int>& hostOf() const { return hostOf_; }

  /// To every likely collector, so that this rank's device can be named if it hangs.
  void announce(const Trial& mine);
  /// Sends and reads the letters that are due. It mostly returns at once, so call it often.
  void attend(const std::function<Trial()>& mine);
  /// Asks all ranks to hand in what they have.
  void callOff();
  bool isCalledOff() const { return calledOff_; }
  /// Returns the trials on one rank, and nothing on the others.
  std::optional<Trials> handIn(Trial mine);

 private:
  int collectorOf(int round) const;
  void tell(int collector, Trial mine);
  void tellAll(const std::string& word);
  void file(Trial trial);
  void readLetters();
  /// Until the time `end`, or until the trials are all here or have been collected.
  void listen(const Trial& mine, double end);

  Communicator world_;
  double limit_;
  Reader meanwhile_;
  Mailbox mailbox_;
  std::vector<int> hostOf_;
  std::mutex filing_;
  Trials trials_;
  int finished_ = 0;
  int collector_ = 0;
  bool collected_ = false;  // by another rank
  bool calledOff_ = false;
  double nextLook_ = 0, nextLetter_ = 0, nextShowing_ = 0;  // seconds
  std::chrono::steady_clock::time_point start_;
  std::future<void> watchdog_;
  std::promise<void> leash_;  // dropping it sends the watchdog home, so it is destroyed first
};

}  // namespace comd
