#include "cli/screen/team_draw.hpp"

#include <algorithm>
#include <queue>
#include <tuple>

#include "support/hash.hpp"

namespace comd {
namespace {

// In a small fleet, chance alone would leave some pairs untried for long. So it takes the best of
// several draws: that whose ranks have met least.
constexpr std::size_t smallFleet = 128;
constexpr int drawsToChooseFrom = 32;

}  // namespace

std::vector<int> numberHosts(const std::vector<Trial>& trials) {
  std::map<std::string, int> numbers;
  std::vector<int> hostOf;
  hostOf.reserve(trials.size());
  for (const Trial& trial : trials)
    hostOf.push_back(numbers.emplace(trial.location.host, numbers.size()).first->second);
  return hostOf;
}

TeamDraw::TeamDraw(std::vector<int> ranks, std::vector<int> hostOf, int size)
    : ranks_(std::move(ranks)), hostOf_(std::move(hostOf)), size_(size) {}

std::vector<Team> TeamDraw::next() {
  if (ranks_.size() < size_) return {};
  std::vector<Team> best;
  if (ranks_.size() > smallFleet) {
    best = deal(round_);
  } else {
    std::int64_t fewest = INT64_MAX;
    for (int draw = 0; draw < drawsToChooseFrom; ++draw) {
      std::vector<Team> teams = deal(extendHash(round_, draw));
      std::int64_t met = 0;
      for (const auto& pair : meetingsIn(teams)) met += meetings_[pair];
      if (met < fewest) std::tie(fewest, best) = std::pair(met, std::move(teams));
    }
    for (const auto& pair : meetingsIn(best)) meetings_[pair] += 1;
  }
  round_ += 1;
  return best;
}

/// Each team takes a rank from each of the hosts that have the most left, so that no host remains
/// at the end to fill teams by itself.
std::vector<Team> TeamDraw::deal(std::uint64_t seed) const {
  const std::size_t resting = ranks_.size() % size_;
  std::map<int, std::vector<int>> waiting;  // by host
  for (std::size_t k = resting; k < ranks_.size(); ++k) {
    const int rank = ranks_[(round_ * resting + k) % ranks_.size()];
    waiting[hostOf_[rank]].push_back(rank);
  }
  std::uint64_t lots = 0;
  const auto lot = [&] { return extendHash(seed, ++lots); };
  std::priority_queue<std::tuple<std::size_t, std::uint64_t, int>> hosts;
  std::vector<int> taken;  // hosts of the team in hand
  for (const auto& entry : waiting) taken.push_back(entry.first);

  std::vector<Team> teams(ranks_.size() / size_);
  for (Team& team : teams) {
    while (team.size() < size_) {
      if (team.empty() || hosts.empty()) {
        for (const int host : std::exchange(taken, {})) {
          if (!waiting[host].empty()) hosts.emplace(waiting[host].size(), lot(), host);
        }
      }
      std::vector<int>& left = waiting[taken.emplace_back(std::get<int>(hosts.top()))];
      hosts.pop();
      std::swap(left[lot() % left.size()], left.back());
      team.push_back(left.back());
      left.pop_back();
    }
    std::ranges::sort(team);
  }
  return teams;
}

std::vector<std::pair<int, int>> TeamDraw::meetingsIn(const std::vector<Team>& teams) {
  std::vector<std::pair<int, int>> pairs;
  for (const Team& team : teams) {
    for (std::size_t k = 0; k < team.size(); ++k) {
      for (std::size_t other = 0; other < k; ++other) pairs.emplace_back(team[other], team[k]);
    }
  }
  return pairs;
}

}  // namespace comd
