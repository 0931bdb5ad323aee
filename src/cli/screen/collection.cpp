#include "cli/screen/collection.hpp"

#include <algorithm>
#include <sstream>
#include <thread>

#include "cli/letters.hpp"
#include "parallel/node.hpp"

namespace comd {
namespace {

constexpr double roundSeconds = 6;  // half to hear from one collector, and half to reach the next
constexpr int likelyRounds = 4;

}  // namespace

Collection::Collection(const Communicator& world, double limit,
                       std::function<void(Trials)> lastResort)
    : world_(world), limit_(limit), mailbox_(world), trials_(world.size()) {
  const std::string host = hostName() + '\0';
  const std::vector<char> hosts = world.gathered<char>(host);
  std::istringstream names({hosts.begin(), hosts.end()});
  for (int rank = 0; rank < world.size(); ++rank) {
    trials_[rank].location.rank = rank;
    std::getline(names, trials_[rank].location.host, '\0');
  }
  start_ = std::chrono::steady_clock::now();
  if (!world.isRoot()) return;
  const std::chrono::duration<double> patience(limit + roundSeconds * world.size());
  watchdog_ = std::async(std::launch::async, [this, patience, leash = leash_.get_future(),
                                              lastResort = std::move(lastResort)] {
    if (leash.wait_for(patience) == std::future_status::ready) return;
    const std::lock_guard lock(filing_);
    lastResort(trials_);
  });
}

void Collection::announce(const Location& location) {
  const Trial trial{.location = location};
  file(trial);
  for (int round = 0; round < std::min(likelyRounds, world_.size()); ++round)
    mailbox_.send(collectorOf(round), letterOf(trial));
}

std::optional<Collection::Trials> Collection::handIn(const Trial& mine) {
  file(mine);
  bool collects = false;
  for (int round = 0; round < world_.size() && !collects && !collected_; ++round) {
    const double closing = limit_ + round * roundSeconds;
    if (seconds() > closing) continue;
    collects = collectorOf(round) == world_.rank();
    if (!collects) mailbox_.send(collectorOf(round), letterOf(mine));
    listen(collects ? closing : closing + roundSeconds / 2);
  }
  if (!collects && world_.isRoot()) listen(0);  // it may have been too late for every round
  leash_ = {};
  if (watchdog_.valid()) watchdog_.get();
  if (collected_ || !(collects || world_.isRoot())) return {};

  for (int rank = 0; rank < world_.size(); ++rank) {
    if (rank != world_.rank()) mailbox_.send(rank, "");
  }
  Trials trials = trials_;
  listen(seconds() + 1);  // lets those leave, before the next collector's turn comes
  return trials;
}

int Collection::collectorOf(int round) const {
  return round % 2 == 0 ? round / 2 : world_.size() - 1 - round / 2;
}

double Collection::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Collection::file(Trial trial) {
  const std::lock_guard lock(filing_);
  Trial& filed = trials_.at(trial.location.rank);
  if (filed.finished || (!trial.finished && !filed.location.model.empty())) return;
  if (trial.finished) finished_ += 1;
  filed = std::move(trial);
}

void Collection::listen(double end) {
  while (true) {
    while (const std::optional<std::string> letter = mailbox_.receive()) {
      if (letter->empty()) {
        collected_ = true;
      } else {
        file(trialIn(*letter));
      }
    }
    if (collected_ || finished_ == world_.size() || seconds() > end) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));  // others may still be timed
  }
}

}  // namespace comd
