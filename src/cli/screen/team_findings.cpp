#include "cli/screen/team_findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/screen/inquiry.hpp"
#include "cli/screen/team_evidence.hpp"

namespace comd {
namespace {

constexpr double chanceOfNoise = 1e-3;
// Noise seldom makes a team this much slower again, so fewer repeats convict.
constexpr double glaring = 0.25, chanceOfGlaringNoise = 0.1;
constexpr std::size_t fewestRounds = 15;  // in which a slow link of a small fleet stands out

class TeamJudge {
 public:
  TeamJudge(Findings& findings, const std::vector<int>& hostOf)
      : findings_(findings), ranks_(findings.ranks), hostOf_(hostOf), ownRates_(ranks_.size()) {
    std::map<std::pair<std::int64_t, int>, Told> byRoundAndTeam;
    for (Finding& rank : ranks_) {
      for (const TeamRepeat& repeat : rank.trial.teamRepeats) {
        const Told mine(repeat, rank.trial, findings.standard);
        // Its ranks should agree, but a bad link may tell each something else.
        Told& told = byRoundAndTeam.try_emplace({repeat.round, repeat.team[0]}, mine).first->second;
        if (mine.isSpoilt() && !told.isSpoilt()) told = mine;
        if (!rank.checksum && !mine.isSpoilt()) rank.checksum = mine.result->checksum();
      }
    }
    std::vector<std::set<int>> partners(ranks_.size());
    for (const auto& entry : byRoundAndTeam) {
      const Team& team = all_.emplace_back(entry.second).repeat->team;
      for (const int rank : team) partners[rank].insert(team.begin(), team.end());
    }
    for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
      partners[rank].erase(rank);
      ranks_[rank].partners.assign(partners[rank].begin(), partners[rank].end());
    }
  }

  void judgeBits() {
    setAsideNamedRanks();
    const auto spoilt = [](const Told& told) { return told.isSpoilt(); };
    inquire(spoilt, [](Inquiry& inquiry) { return inquiry.steadyCulprits(chanceOfNoise); });
    inquire(spoilt, [](Inquiry& inquiry) { return inquiry.remainingCulprits(); });
  }

  std::optional<double> judgeRates(std::optional<double> slowBelow) {
    for (Told& told : all_) told.isOpen &= told.repeat->rate.has_value();
    judgeRatesAlone(slowBelow);
    setAsideNamedRanks();
    const std::optional<double> used = findPeers(slowBelow);
    for (const auto& [share, chance] :
         {std::pair(1.0, chanceOfNoise), std::pair(glaring, chanceOfGlaringNoise)}) {
      inquire(
          [share = share](const Told& told) {
            return told.repeat->rate < share * told.slowBelow * told.peersRate;
          },
          [chance = chance](Inquiry& inquiry) { return inquiry.steadyCulprits(chance); });
    }
    for (const Told& told : all_) {
      for (const int rank : told.repeat->team) {
        if (told.isOpen) ownRates_[rank].push_back(*told.repeat->rate);
      }
    }
    for (std::size_t rank = 0; rank < ranks_.size(); ++rank) {
      const std::vector<double>& rates = ownRates_[rank];
      ranks_[rank].trial.rate = rates.empty() ? std::nullopt : std::optional(medianOf(rates));
    }
    return used;
  }

  void sayWhatWasTried() {
    std::set<std::pair<int, int>> met;
    for (const Told& told : all_) {
      for (const int rank : told.repeat->team) {
        for (const int other : told.repeat->team) {
          if (hostOf_[rank] < hostOf_[other]) met.emplace(hostOf_[rank], hostOf_[other]);
        }
      }
    }
    const std::int64_t hosts = std::ranges::max(hostOf_) + 1;
    const std::size_t rounds = all_.empty() ? 0 : all_.back().repeat->round + 1;
    findings_.coverage =
        fmt::format("{} round(s) in teams of {}, {}", rounds, findings_.teamSize,
                    hosts == 1 ? "all on one host"
                               : fmt::format("which joined {} of the {} pair(s) of hosts",
                                             met.size(), hosts * (hosts - 1) / 2));
    if (!findings_.finished) return;
    if (std::ranges::any_of(ranks_, [](const Finding& rank) { return rank.trial.stranded; })) {
      findings_.notes.emplace_back(
          "an error or a hang stopped all teams: mend it, and screen again");
    } else if (rounds < fewestRounds) {
      findings_.notes.emplace_back("so few rounds may miss a slow rank or link: raise --duration");
    }
    if (findings_.teamSize == std::ssize(ranks_) || (hosts > 1 && hosts <= findings_.teamSize)) {
      findings_.notes.emplace_back(
          "every team had the same hosts, so a slow host or link may go unseen: screen more hosts "
          "than a team has ranks, or also without teams");
    }
    std::vector<std::string> lonely;
    for (const Finding& rank : ranks_) {
      if (rank.status == Health::ok && rank.partners.empty())
        lonely.push_back(rank.trial.location.name());
    }
    if (!lonely.empty()) findings_.verdict.warn("no team could try " + inBrief(lonely));
  }

 private:
  void setAsideNamedRanks() {
    for (Told& told : all_) {
      told.isOpen &= std::ranges::all_of(
          told.repeat->team, [&](int rank) { return ranks_[rank].status == Health::ok; });
    }
  }

  /// This finds a rank that is in every team, too. It has only one repeat to go by, so that must be
  /// glaringly slow, and the rank's teams no faster than such ranks could be.
  void judgeRatesAlone(std::optional<double> slowBelow) {
    std::map<std::string, std::vector<double>> byKind;
    for (const Finding& rank : ranks_) {
      if (rank.trial.rateAlone) byKind[rank.kind].push_back(*rank.trial.rateAlone);
    }
    std::map<std::string, Peers> peers;
    for (const auto& [kind, rates] : byKind)
      peers.emplace(kind, Peers(rates, slowBelow.value_or(1)));
    for (Finding& rank : ranks_) {
      const std::optional<double>&alone = rank.trial.rateAlone, &inTeams = rank.trial.rate;
      if (!alone || !inTeams || rank.status != Health::ok) continue;
      const double share = *alone / peers.at(rank.kind).median;
      if (share >= glaring * peers.at(rank.kind).slowBelow ||
          *inTeams > 1.25 * findings_.teamSize * *alone ||
          *inTeams > peers.at(rank.kind).median / 2)
        continue;
      rank.status = Health::slow;
      rank.remarks.push_back(
          fmt::format("runs at {:.0f}% of its peers' median by itself", 100 * share));
      ownRates_[rank.trial.location.rank] = {*inTeams};
    }
  }

  /// Teams are peers if they have the same kinds of rank, on as many hosts. A rank stands for its
  /// upper quartile, which a few bad partners do not lower. The threshold allows for the scatter
  /// between ranks, and for that between the repeats of one.
  std::optional<double> findPeers(std::optional<double> slowBelow) {
    std::optional<double> lowest;
    using Kind = std::pair<std::multiset<std::string>, std::size_t>;
    std::map<Kind, std::vector<Told*>> kinds;
    for (Told& told : all_) {
      if (!told.isOpen) continue;
      std::multiset<std::string> members;
      std::set<int> hosts;
      for (const int rank : told.repeat->team) {
        members.insert(ranks_[rank].kind);
        hosts.insert(hostOf_[rank]);
      }
      kinds[{members, hosts.size()}].push_back(&told);
    }
    for (const auto& [kind, teams] : kinds) {
      std::map<int, std::vector<double>> byRank;
      for (const Told* told : teams) {
        for (const int rank : told->repeat->team) byRank[rank].push_back(*told->repeat->rate);
      }
      std::vector<double> quartiles, thresholds;
      for (const auto& entry : byRank) {
        quartiles.push_back(quantileOf(entry.second, 0.75));
        thresholds.push_back(Peers(entry.second, slowBelow).slowBelow);
      }
      const Peers peers(quartiles, slowBelow);
      const double threshold = std::min(peers.slowBelow, medianOf(thresholds));
      lowest = std::min(lowest.value_or(1), threshold);
      for (Told* told : teams) {
        told->peersRate = peers.median;
        told->slowBelow = threshold;
      }
    }
    return lowest;
  }

  void inquire(const std::function<bool(const Told&)>& isBad,
               const std::function<std::vector<Culprit>(Inquiry&)>& ask) {
    std::vector<Told*> open;
    std::vector<Inquiry::Repeat> repeats;
    for (Told& told : all_) {
      if (!told.isOpen) continue;
      open.push_back(&told);
      repeats.push_back({&told.repeat->team, isBad(told)});
    }
    Inquiry inquiry(std::move(repeats), hostOf_);
    for (const auto& [suspect, indices, endsAreCleared] : ask(inquiry)) {
      Evidence evidence;
      for (const std::size_t k : indices) {
        open[k]->isOpen = false;
        evidence.all.push_back(open[k]);
        if (isBad(*open[k])) evidence.bad.push_back(open[k]);
      }
      if (!suspect) {
        blameNobody(evidence);
      } else if (suspect->isLink()) {
        blameLink(*suspect, evidence, endsAreCleared);
      } else {
        for (const int rank : ranksOf(*suspect, evidence)) blameRank(rank, evidence.with(rank));
      }
    }
  }

  std::vector<int> ranksOf(const Suspect& suspect, const Evidence& evidence) const {
    std::set<int> ranks;
    for (const Told* told : evidence.bad) {
      for (const int rank : told->repeat->team) {
        const int end = suspect.isOfHosts() ? hostOf_[rank] : rank;
        if (end == suspect.first || end == suspect.second) ranks.insert(rank);
      }
    }
    return {ranks.begin(), ranks.end()};
  }

  void blameRank(int number, const Evidence& evidence) {
    Finding& rank = ranks_[number];
    const Told& worst = evidence.worst();
    rank.status = std::min(rank.status, worst.health);
    rank.remarks.push_back(evidence.remark("in teams"));
    ownRates_[number] = evidence.rates();
    if (worst.health != Health::wrong) return;
    rank.checksum = worst.result->checksum();
    rank.firstDifferingStep = worst.firstDifference;
    rank.wrongRepeats += std::ranges::count(evidence.bad, Health::wrong, &Told::health);
  }

  void blameLink(const Suspect& suspect, const Evidence& evidence, bool endsAreCleared) {
    const auto hostAt = [&](int end) {
      const auto rank =
          suspect.kind == Suspect::ranks ? end : std::ranges::find(hostOf_, end) - hostOf_.begin();
      return ranks_[rank].trial.location.host;
    };
    const Told& worst = evidence.worst();
    BadLink link{.hosts = {hostAt(suspect.first), hostAt(suspect.second)},
                 .ranks = ranksOf(suspect, evidence),
                 .isOfHosts = suspect.isOfHosts(),
                 .status = worst.health,
                 .repeats = std::ssize(evidence.all),
                 .badRepeats = std::ssize(evidence.bad),
                 .remark = evidence.remark("together")};
    if (link.status == Health::slow) {
      link.rate = medianOf(evidence.rates());
      link.peersRate = worst.peersRate;
    }
    if (!endsAreCleared) link.remark += "; the fault may also lie at one end";
    findings_.links.push_back(std::move(link));
  }

  void blameNobody(const Evidence& evidence) {
    const Told& worst = evidence.worst();
    std::vector<std::string> members;
    for (const int rank : worst.repeat->team)
      members.push_back(fmt::format("{} on {}", rank, ranks_[rank].trial.location.host));
    const std::string reason =
        fmt::format("no one rank or link stands out in teams such as that of ranks {}: {}",
                    fmt::join(members, ", "), evidence.remark("of theirs"));
    worst.health == Health::slow ? findings_.verdict.warn(reason) : findings_.verdict.fail(reason);
  }

  Findings& findings_;
  std::vector<Finding>& ranks_;
  const std::vector<int>& hostOf_;
  std::vector<Told> all_;                      // in the order of their rounds
  std::vector<std::vector<double>> ownRates_;  // by rank
};

}  // namespace

std::optional<double> judgeTeams(Findings& findings, const std::vector<int>& hostOf,
                                 std::optional<double> slowBelow) {
  TeamJudge judge(findings, hostOf);
  judge.judgeBits();
  const std::optional<double> used = judge.judgeRates(slowBelow);
  judge.sayWhatWasTried();
  return used;
}

}  // namespace comd
