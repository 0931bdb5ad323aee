// Brings the trials of a screen to one rank, whichever ranks hang.
//
// Rank 0 collects until the time limit. If it hangs itself, the others hear nothing from it and
// turn to the last rank, which is likely on another node; then to rank 1, and so on. If no rank is
// left to collect, a thread of rank 0 reports that.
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

  /// All ranks make theirs together, and the `limit` in seconds runs from then. `lastResort` is
  /// called on that thread, so it must not communicate, and has to end the process.
  Collection(const Communicator& world, double limit, std::function<void(Trials)> lastResort);

  /// So that this rank's device can be named if it hangs.
  void announce(const Location& location);
  /// Returns the trials on one rank, and nothing on the others.
  std::optional<Trials> handIn(const Trial& mine);

 private:
  int collectorOf(int round) const;
  double seconds() const;
  void file(Trial trial);
  /// Files letters until the time `end`, or until the trials are all here or have been collected.
  void listen(double end);

  Communicator world_;
  double limit_;
  Mailbox mailbox_;
  std::mutex filing_;
  Trials trials_;
  int finished_ = 0;
  bool collected_ = false;  // by another rank
  std::chrono::steady_clock::time_point start_;
  std::future<void> watchdog_;
  std::promise<void> leash_;  // dropping it sends the watchdog home, so it is destroyed first
};

}  // namespace comd
