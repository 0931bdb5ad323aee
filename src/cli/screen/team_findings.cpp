#include "cli/screen/team_findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/screen/inquiry.hpp"

namespace comd {
namespace {

constexpr double chanceOfNoise = 1e-3;
// Noise seldom makes a team this much slower again, so fewer repeats convict.
constexpr double glaring = 0.25, chanceOfGlaringNoise = 0.1;
constexpr std::size_t fewestRounds = 15;  // in which a slow link of a small fleet stands out

/// A team's repeat, as one of its ranks told it.
struct Told {
  const TeamRepeat* repeat;
  const Result* result;
  double peersRate = 0, slowBelow = 0;
  bool isOpen = true;  // else a culprit accounts for it
};

class TeamJudge {
 public:
  TeamJudge(Findings& findings, const std::vector<int>& hostOf)
      : findings_(findings), ranks_(findings.ranks), hostOf_(hostOf), ownRates_(ranks_.size()) {
    std::map<std::pair<std::int64_t, int>, Told> byRoundAndTeam;
    for (Finding& rank : ranks_) {
      std::set<int> partners;
      for (const TeamRepeat& repeat : rank.trial.teamRepeats) {
        partners.insert(repeat.team.begin(), repeat.team.end());
        const Told mine{&repeat, &rank.trial.teamResults.at(repeat.result)};
        // Its ranks should agree, but a bad link may tell each something else.
        Told& told = byRoundAndTeam.try_emplace({repeat.round, repeat.team[0]}, mine).first->second;
        if (isSpoilt(mine) && !isSpoilt(told)) told = mine;
        if (!rank.checksum && !isSpoilt(mine)) rank.checksum = mine.result->checksum();
      }
      partners.erase(rank.trial.location.rank);
      rank.partners.assign(partners.begin(), partners.end());
    }
    for (const auto& entry : byRoundAndTeam) all_.push_back(entry.second);
  }

  void judgeBits() {
    for (Told& told : all_) {
      told.isOpen = std::ranges::all_of(
          told.repeat->team, [&](int rank) { return ranks_[rank].status == Health::ok; });
    }
    const auto spoilt = [&](const Told& told) { return isSpoilt(told); };
    inquire(spoilt, [](Inquiry& inquiry) { return inquiry.steadyCulprits(chanceOfNoise); });
    inquire(spoilt, [](Inquiry& inquiry) { return inquiry.remainingCulprits(); });
  }

  void judgeRates(std::optional<double> slowBelow) {
    for (Told& told : all_) told.isOpen &= told.repeat->rate.has_value();
    findPeers(slowBelow);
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
    std::vector<std::string> lonely;
    for (const Finding& rank : ranks_) {
      if (rank.status == Health::ok && rank.partners.empty())
        lonely.push_back(rank.trial.location.name());
    }
    if (!lonely.empty()) findings_.verdict.warn("no team could try " + inBrief(lonely));
  }

 private:
  bool isSpoilt(const Told& told) const {
    return !told.result->complete || findings_.standard.rejects(*told.result);
  }

  /// Teams are peers if they have the same kinds of rank, on as many hosts. A rank stands for its
  /// upper quartile, which a few bad partners do not lower.
  void findPeers(std::optional<double> slowBelow) {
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
      std::vector<double> quartiles;
      quartiles.reserve(byRank.size());
      for (const auto& entry : byRank) quartiles.push_back(quantileOf(entry.second, 0.75));
      const Peers peers(quartiles, slowBelow);
      for (Told* told : teams) {
        told->peersRate = peers.median;
        told->slowBelow = peers.slowBelow;
      }
    }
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
    for (const auto& [suspect, indices] : ask(inquiry)) {
      Evidence evidence;
      for (const std::size_t k : indices) {
        open[k]->isOpen = false;
        evidence.all.push_back(open[k]);
        if (isBad(*open[k])) evidence.bad.push_back(open[k]);
      }
      if (!suspect) {
        blameNobody(evidence);
      } else if (suspect->isLink()) {
        blameLink(*suspect, evidence);
      } else {
        for (const int rank : ranksOf(*suspect, evidence)) blameRank(rank, evidence.with(rank));
      }
    }
  }

  /// The repeats of one culprit.
  struct Evidence {
    std::vector<const Told*> all, bad;

    Evidence with(int rank) const {
      const auto lacksRank = [&](const Told* told) {
        return !std::ranges::binary_search(told->repeat->team, rank);
      };
      Evidence part = *this;
      std::erase_if(part.all, lacksRank);
      std::erase_if(part.bad, lacksRank);
      return part;
    }
    std::vector<double> rates() const {
      std::vector<double> rates;
      for (const Told* told : all) {
        if (told->repeat->rate) rates.push_back(*told->repeat->rate);
      }
      return rates;
    }
  };

  std::vector<int> ranksOf(const Suspect& suspect, const Evidence& evidence) const {
    const bool ofHosts = suspect.kind == Suspect::host || suspect.kind == Suspect::hosts;
    std::set<int> ranks;
    for (const Told* told : evidence.bad) {
      for (const int rank : told->repeat->team) {
        const int end = ofHosts ? hostOf_[rank] : rank;
        if (end == suspect.first || end == suspect.second) ranks.insert(rank);
      }
    }
    return {ranks.begin(), ranks.end()};
  }

  Health healthOf(const Told& told) const {
    if (!told.result->complete) return Health::failed;
    return isSpoilt(told) ? Health::wrong : Health::slow;
  }

  /// The first of the gravest repeats.
  const Told& worstOf(const Evidence& evidence) const {
    return *std::ranges::min(evidence.bad, {}, [&](const Told* told) { return healthOf(*told); });
  }

  std::string remarkOn(const Evidence& evidence, const char* how) const {
    const Told& worst = worstOf(evidence);
    std::string remark = fmt::format("{} in {} of {} repeat(s) {}", wordFor(healthOf(worst)),
                                     evidence.bad.size(), evidence.all.size(), how);
    if (healthOf(worst) == Health::slow) {
      remark += fmt::format(", at {:.0f}% of other teams' rate",
                            100 * medianOf(evidence.rates()) / worst.peersRate);
    } else if (healthOf(worst) == Health::failed) {
      remark += ": " + worst.repeat->failure;
    } else if (const auto step = findings_.standard.firstDifference(*worst.result)) {
      remark += fmt::format(", first in the row of step {}", *step);
    }
    return remark;
  }

  void blameRank(int number, const Evidence& evidence) {
    Finding& rank = ranks_[number];
    const Told& worst = worstOf(evidence);
    rank.status = std::min(rank.status, healthOf(worst));
    rank.remarks.push_back(remarkOn(evidence, "in teams"));
    ownRates_[number] = evidence.rates();
    if (healthOf(worst) != Health::wrong) return;
    rank.checksum = worst.result->checksum();
    rank.firstDifferingStep = findings_.standard.firstDifference(*worst.result);
    rank.wrongRepeats += std::ranges::count(evidence.bad, Health::wrong,
                                            [&](const Told* told) { return healthOf(*told); });
  }

  void blameLink(const Suspect& suspect, const Evidence& evidence) {
    const auto hostAt = [&](int end) {
      const auto rank =
          suspect.kind == Suspect::ranks ? end : std::ranges::find(hostOf_, end) - hostOf_.begin();
      return ranks_[rank].trial.location.host;
    };
    const Told& worst = worstOf(evidence);
    BadLink link{.hosts = {hostAt(suspect.first), hostAt(suspect.second)},
                 .ranks = ranksOf(suspect, evidence),
                 .status = healthOf(worst),
                 .repeats = std::ssize(evidence.all),
                 .badRepeats = std::ssize(evidence.bad),
                 .remark = remarkOn(evidence, "together")};
    if (link.status == Health::slow) {
      link.rate = medianOf(evidence.rates());
      link.peersRate = worst.peersRate;
    } else if (link.badRepeats == 1) {
      link.remark += "; a passing fault at either end would look the same";
    }
    findings_.links.push_back(std::move(link));
  }

  void blameNobody(const Evidence& evidence) {
    const Told& worst = worstOf(evidence);
    std::vector<std::string> members;
    for (const int rank : worst.repeat->team)
      members.push_back(fmt::format("{} on {}", rank, ranks_[rank].trial.location.host));
    const std::string reason =
        fmt::format("teams were {}; no one rank or link stands out, and the first had ranks {}",
                    remarkOn(evidence, "of theirs"), fmt::join(members, ", "));
    healthOf(worst) == Health::slow ? findings_.verdict.warn(reason)
                                    : findings_.verdict.fail(reason);
  }

  Findings& findings_;
  std::vector<Finding>& ranks_;
  const std::vector<int>& hostOf_;
  std::vector<Told> all_;                      // in the order of their rounds
  std::vector<std::vector<double>> ownRates_;  // by rank
};

}  // namespace

void judgeTeams(Findings& findings, const std::vector<int>& hostOf,
                std::optional<double> slowBelow) {
  TeamJudge judge(findings, hostOf);
  judge.judgeBits();
  judge.judgeRates(slowBelow);
  judge.sayWhatWasTried();
}

}  // namespace comd
