#include "cli/screen/team_rounds.hpp"

#include <algorithm>

#include "cli/screen/team_draw.hpp"

namespace comd {
namespace {

/// The ranks of a team must have the same back end.
enum class Pool { none, cores, cards };

Pool poolOf(const Repeater& repeater) {
  return repeater.hasFailed() ? Pool::none : repeater.usesCard() ? Pool::cards : Pool::cores;
}

TeamDraw drawFor(Pool mine, const Communicator& ranks, const std::vector<int>& hostOf, int size) {
  const std::vector<Pool> pools = ranks.gathered<Pool>({&mine, 1});
  std::vector<int> members;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (pools[rank] == mine && mine != Pool::none) members.push_back(rank);
  }
  return {members, hostOf, size};
}

}  // namespace

void runTeamRounds(const Options& options, const Communicator& ranks, const Communicator& alone,
                   Repeater& repeater, Collection& collection, const std::function<void()>& leave) {
  bool isLeaving = false;
  const auto strand = [&](bool isTooLate) {
    repeater.strand(isTooLate);
    leave();
  };
  repeater.runAlone(alone, 0);
  const Communicator::WhileWaiting chore([&] {
    if (isLeaving) return;
    repeater.attend();
    const bool isTooLate = collection.seconds() > options.duration + options.screenTimeout;
    if (isTooLate || collection.isCalledOff()) strand(isTooLate);
  });
  const auto any = [&](bool mine) { return ranks.maxAsleep(mine ? 1 : 0) != 0; };
  // A team may hold what no single rank can. So such a refusal stands only if teams refuse too.
  std::string refusal = any(!repeater.wasRefused()) ? "" : repeater.setRefusal("");

  TeamDraw draw = drawFor(poolOf(repeater), ranks, collection.hostOf(), options.screenTeam);
  bool hasPlayed = false;
  for (std::int64_t round = 0;; ++round) {
    const std::vector<Team> teams = draw.next();
    // However short the duration, every rank gets into a team.
    if (!any(!teams.empty() && (!hasPlayed || collection.seconds() < options.duration))) break;
    const auto mine = std::ranges::find_if(
        teams, [&](const Team& team) { return std::ranges::binary_search(team, ranks.rank()); });
    const bool plays = mine != teams.end();
    const Communicator team = ranks.split(plays ? mine->front() : ranks.rank());
    const std::string refused = plays ? repeater.runInTeam(team, round, *mine) : "";
    hasPlayed |= plays;
    if (plays && repeater.hasFailed()) {
      isLeaving = true;
      collection.callOff();
      repeater.retry(alone);
      strand(false);
    }
    if (!refusal.empty()) {
      refusal = any(plays && refused.empty()) ? "" : ranks.firstNonEmpty(refused);
      if (!refusal.empty()) break;
    }
    repeater.attend();
  }
  if (!refusal.empty()) repeater.setRefusal(refusal);
}

}  // namespace comd
