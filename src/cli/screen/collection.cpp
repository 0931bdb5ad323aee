#include "cli/screen/collection.hpp"

#include <algorithm>
#include <sstream>
#include <thread>

#include "cli/letters.hpp"
#include "cli/screen/team_draw.hpp"
#include "parallel/node.hpp"

namespace comd {
namespace {

constexpr double roundSeconds = 6;  // half to hear from one collector, and half to reach the next
constexpr int likelyRounds = 4;

// The news of a large screen comes more seldom, so that it does not slow rank 0, which is timed
// too.
constexpr double lookSeconds = 0.05, newsSeconds = 2;
constexpr double newsBytesPerSecond = 2e6;
constexpr double shareForShowing = 0.02;

constexpr const char* wordCollected = "collected";
constexpr const char* wordCalledOff = "called off";

}  // namespace

Collection::Collection(const Communicator& world, double limit, Reader meanwhile, Reader lastResort)
    : world_(world),
      limit_(limit),
      meanwhile_(std::move(meanwhile)),
      mailbox_(world),
      trials_(world.size()) {
  const std::string host = hostName() + '\0';
  const std::vector<char> hosts = world.gathered<char>(host);
  std::istringstream names({hosts.begin(), hosts.end()});
  for (int rank = 0; rank < world.size(); ++rank) {
    trials_[rank].location.rank = rank;
    std::getline(names, trials_[rank].location.host, '\0');
  }
  hostOf_ = numberHosts(trials_);
  start_ = std::chrono::steady_clock::now();
  if (!world.isRoot()) return;
  meanwhile_(trials_);
  const std::chrono::duration<double> patience(limit + roundSeconds * world.size());
  watchdog_ = std::async(std::launch::async, [this, patience, leash = leash_.get_future(),
                                              lastResort = std::move(lastResort)] {
    if (leash.wait_for(patience) == std::future_status::ready) return;
    const std::lock_guard lock(filing_);
    lastResort(trials_);
  });
  nextShowing_ = newsSeconds / 2;
}

double Collection::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Collection::announce(const Trial& mine) {
  for (int round = 0; round < std::min(likelyRounds, world_.size()); ++round)
    tell(collectorOf(round), mine);
  nextLetter_ = seconds() + newsSeconds / 4;
}

void Collection::attend(const std::function<Trial()>& mine) {
  const double now = seconds();
  if (now < nextLook_) return;
  if (now >= nextLetter_) tell(collector_, mine());
  readLetters();
  // Past the limit, another rank may have written the last word.
  if (world_.isRoot() && now >= nextShowing_ && now < limit_ && !collected_) {
    meanwhile_(trials_);
    nextShowing_ = now + std::max(newsSeconds, (seconds() - now) / shareForShowing);
  }
  nextLook_ = now + lookSeconds;
}

void Collection::callOff() { tellAll(wordCalledOff); }

std::optional<Collection::Trials> Collection::handIn(Trial mine) {
  mine.finished = true;
  tell(world_.rank(), mine);
  bool collects = false;
  for (int round = 0; round < world_.size() && !collects && !collected_; ++round) {
    const double closing = limit_ + round * roundSeconds;
    if (seconds() > closing) continue;
    collector_ = collectorOf(round);
    collects = collector_ == world_.rank();
    tell(collector_, mine);
    listen(mine, collects ? closing : closing + roundSeconds / 2);
  }
  if (!collects && world_.isRoot()) readLetters();  // it may have been too late for every round
  leash_ = {};
  if (watchdog_.valid()) watchdog_.get();
  if (collected_ || !(collects || world_.isRoot())) return {};

  tellAll(wordCollected);
  Trials trials = trials_;
  listen(mine, seconds() + 1);  // lets those leave, before the next collector's turn comes
  return trials;
}

int Collection::collectorOf(int round) const {
  return round % 2 == 0 ? round / 2 : world_.size() - 1 - round / 2;
}

void Collection::tell(int collector, Trial mine) {
  mine.lastHeard = seconds();
  nextLetter_ = seconds() + newsSeconds;
  if (collector == world_.rank()) return file(std::move(mine));
  std::string letter = letterOf(mine);
  nextLetter_ += static_cast<double>(letter.size()) * world_.size() / newsBytesPerSecond;
  mailbox_.send(collector, std::move(letter));
}

void Collection::tellAll(const std::string& word) {
  for (int rank = 0; rank < world_.size(); ++rank) {
    if (rank != world_.rank()) mailbox_.send(rank, word);
  }
}

void Collection::file(Trial trial) {
  const std::lock_guard lock(filing_);
  Trial& filed = trials_.at(trial.location.rank);
  if (filed.finished || trial.lastHeard < filed.lastHeard) return;  // letters may overtake
  if (trial.finished) finished_ += 1;
  filed = std::move(trial);
}

void Collection::readLetters() {
  while (const std::optional<std::string> letter = mailbox_.receive()) {
    collected_ |= *letter == wordCollected;
    calledOff_ |= *letter == wordCalledOff;
    // One that a bad link has damaged is soon followed by another.
    if (std::optional<Trial> trial = trialIn(*letter)) file(std::move(*trial));
  }
}

void Collection::listen(const Trial& mine, double end) {
  while (true) {
    readLetters();
    if (collected_ || finished_ == world_.size() || seconds() > end) return;
    attend([&] { return mine; });
    std::this_thread::sleep_for(std::chrono::milliseconds(5));  // others may still be timed
  }
}

}  // namespace comd
