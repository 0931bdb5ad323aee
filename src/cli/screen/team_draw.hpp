// Draws the teams of a screen. Every rank makes the same draws, so none needs to be told its team.
#pragma once

#include <map>

#include "cli/screen/trial.hpp"

namespace comd {

/// A number for the host of each rank, from 0 up.
std::vector<int> numberHosts(const std::vector<Trial>& trials);

class TeamDraw {
 public:
  /// Of the `ranks`, in teams of `size`.
  TeamDraw(std::vector<int> ranks, std::vector<int> hostOf, int size);

  /// The teams of the next round, each on as many hosts as can be. The ranks that are left over
  /// take turns to sit out.
  std::vector<Team> next();

 private:
  std::vector<Team> deal(std::uint64_t seed) const;
  /// The pairs of ranks in these teams.
  static std::vector<std::pair<int, int>> meetingsIn(const std::vector<Team>& teams);

  std::vector<int> ranks_, hostOf_;
  std::size_t size_;
  std::uint64_t round_ = 0;
  std::map<std::pair<int, int>, int> meetings_;  // so far, in a small fleet
};

}  // namespace comd
