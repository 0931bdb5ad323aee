#include "api/outcome.hpp"

#include <tuple>

#include "parallel/node.hpp"

namespace comd {
namespace {

struct TimerSpread {
  struct Extreme {
    double seconds;
    int rank;

    bool operator<(const Extreme& other) const {
      return std::tie(seconds, rank) < std::tie(other.seconds, other.rank);
    }
  };
  struct One {
    Extreme least, most;
    double sum, squares;
  };
  std::array<One, timerCount> timers;

  void merge(const TimerSpread& other) {
    for (int k = 0; k < timerCount; ++k) {
      const One& theirs = other.timers[k];
      One& ours = timers[k];
      ours = {std::min(ours.least, theirs.least), std::max(ours.most, theirs.most),
              ours.sum + theirs.sum, ours.squares + theirs.squares};
    }
  }
};

}  // namespace

void Outcome::takeStock(const Communicator& workers, Device& device) {
  device.settle();
  ranks = workers.size();
  TimerSpread spread{};
  for (int k = 0; k < timerCount; ++k) {
    const double seconds = device.timers.seconds[k];
    spread.timers[k] = {
        {seconds, workers.rank()}, {seconds, workers.rank()}, seconds, seconds * seconds};
  }
  spread = workers.merged(spread);
  for (int k = 0; k < timerCount; ++k) {
    const auto& [least, most, sum, squares] = spread.timers[k];
    const double mean = sum / ranks;
    timers[k] = {device.timers.calls[k],
                 device.timers.seconds[k],
                 least.seconds,
                 most.seconds,
                 mean,
                 std::sqrt(std::max(0.0, squares / ranks - mean * mean)),
                 least.rank,
                 most.rank};
  }
  activity.migrations = workers.sum(activity.migrations);
  backendBytes = workers.sum(device.peakBytes());
  hostBytes = workers.sum(peakHostMemory());
}

std::optional<double> Outcome::atomsPerMicrosecond() const {
  if (verdict.failed() || steps() == 0) return {};
  return static_cast<double>(last->atoms) * static_cast<double>(steps()) /
         (1e6 * timer(Timer::loop).most);
}

std::optional<double> Outcome::nanosecondsPerDay() const {
  if (!atomsPerMicrosecond() || descent) return {};
  return 1e-6 * (last->time - first->time) * 86'400 / timer(Timer::loop).most;
}

}  // namespace comd
