#include "cli/screen/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "cli/screen/team_draw.hpp"
#include "cli/screen/team_findings.hpp"

namespace comd {
namespace {

constexpr std::size_t fewestSpells = 6;  // in which to see a trend

void judgeAlone(Finding& rank, const Findings& findings) {
  const Trial& trial = rank.trial;
  const Standard& standard = findings.standard;
  std::int64_t firstWrong = 0;
  for (const Result& result : trial.results) {
    if (!rank.firstDifferingStep) rank.firstDifferingStep = standard.firstDifference(result);
    if (result.complete && firstWrong == 0) rank.checksum = result.checksum();
    if (!standard.rejects(result)) continue;
    if (firstWrong == 0) firstWrong = result.firstRepeat;
    rank.wrongRepeats += result.repeats;
  }
  if (rank.wrongRepeats > 0) {
    rank.status = Health::wrong;
    rank.remarks.push_back(!standard.checksum ? "no checksum has a majority"
                           : findings.teamSize > 1
                               ? "wrong by itself"
                               : fmt::format("wrong in {} of {} repeat(s), first in repeat {}",
                                             rank.wrongRepeats, trial.repeats, firstWrong));
  }
  if (!trial.failure.empty() || (!trial.finished && findings.finished)) {
    rank.status = Health::failed;
    rank.remarks.push_back(trial.failure.empty() ? "hangs: no answer in the time limit"
                                                 : trial.failure);
  }
  if (!trial.errorInTeam.empty())
    rank.remarks.push_back("met an error in a team, but not by itself: " + trial.errorInTeam);
  if (rank.firstDifferingStep)
    rank.remarks.push_back(
        fmt::format("first differs in the row of step {}", *rank.firstDifferingStep));
}

std::string inWords(const CardReading& card) {
  std::vector<std::string> parts;
  if (card.celsius) parts.push_back(fmt::format("{:.0f} C", *card.celsius));
  if (card.coreMegahertz) parts.push_back(fmt::format("cores at {:.0f} MHz", *card.coreMegahertz));
  if (card.memoryMegahertz)
    parts.push_back(fmt::format("memory at {:.0f} MHz", *card.memoryMegahertz));
  if (!card.throttles.empty())
    parts.push_back(fmt::format("held by {}", fmt::join(card.throttles, " and ")));
  return parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "));
}

void judgeRate(Finding& rank, const Peers& peers) {
  const std::vector<Spell>& history = rank.trial.history;
  if (const double share = *rank.trial.rate / peers.median; share < peers.slowBelow) {
    rank.status = std::min(rank.status, Health::slow);
    rank.remarks.push_back(fmt::format("runs at {:.0f}% of its peers' median{}", 100 * share,
                                       history.empty() ? "" : inWords(history.back().card)));
  }
}

void judgeTrend(Finding& rank, const Peers& peers) {
  const std::vector<Spell>& history = rank.trial.history;
  if (history.size() < fewestSpells) return;
  std::vector<double> early, late;
  for (std::size_t k = 0; k < history.size() / 3; ++k) {
    early.push_back(history[k].rate);
    late.push_back(history[history.size() - 1 - k].rate);
  }
  rank.sinking = medianOf(late) < peers.slowBelow * medianOf(early) &&
                 std::ranges::max(late) < std::ranges::min(early);
  if (rank.sinking) {
    rank.remarks.push_back(fmt::format("sank from {:.4g} atoms/us{} to {:.4g}{}", medianOf(early),
                                       inWords(history.front().card), medianOf(late),
                                       inWords(history.back().card)));
  }
}

void sortIntoKinds(std::vector<Finding>& ranks) {
  std::map<std::string, int> users;
  for (const Finding& rank : ranks) users[rank.trial.location.uuid] += 1;
  for (Finding& rank : ranks) {
    const Location& location = rank.trial.location;
    rank.kind = location.model;
    if (location.uuid.empty()) {
      rank.kind += fmt::format(", {} thread(s)", location.threads);
    } else if (users[location.uuid] > 1) {
      rank.kind += fmt::format(", shared by {} ranks", users[location.uuid]);
    }
  }
}

template <class Test>
std::vector<std::string> hostsWhere(const std::vector<Finding>& ranks, const Test& test) {
  std::vector<std::string> hosts;
  std::set<std::string> seen;
  for (const Finding& rank : ranks) {
    if (test(rank) && seen.insert(rank.trial.location.host).second)
      hosts.push_back(rank.trial.location.host);
  }
  return hosts;
}

void warnOfUntriedCards(Findings& findings) {
  std::map<std::string, std::set<std::string>> cardsByHost;
  for (const Finding& rank : findings.ranks) {
    const Location& location = rank.trial.location;
    if (!location.uuid.empty()) cardsByHost[location.host].insert(location.uuid);
  }
  if (cardsByHost.empty()) return;
  const auto without =
      hostsWhere(findings.ranks, [](const Finding& rank) { return !rank.trial.whyNoCard.empty(); });
  if (!without.empty())
    findings.verdict.warn("ranks ran on CPUs, since there is no usable GPU on " + inBrief(without));
  const auto spare = hostsWhere(findings.ranks, [&](const Finding& rank) {
    return rank.trial.visibleCards > std::ssize(cardsByHost[rank.trial.location.host]);
  });
  if (!spare.empty())
    findings.notes.push_back("some GPUs had no rank, and were not tried, on " + inBrief(spare));
}

void judgeLinks(Findings& findings) {
  std::ranges::stable_sort(findings.links, {}, &BadLink::status);
  std::map<Health, std::vector<std::string>> names;
  for (const BadLink& link : findings.links) names[link.status].push_back(link.name());
  for (const auto& [status, links] : names) {
    const char* what =
        std::array{"gave wrong bits", "failed", "ran slow"}[static_cast<int>(status)];
    const std::string reason = fmt::format("{} link(s) {}: {}", links.size(), what, inBrief(links));
    status == Health::slow ? findings.verdict.warn(reason) : findings.verdict.fail(reason);
  }
}

/// What a crash leaves behind must not pass for a screen that found nothing.
void failUnfinished(Findings& findings) {
  constexpr double overdue = 5;  // seconds
  const auto lastHeard = [](const Finding& rank) { return rank.trial.lastHeard.value_or(0); };
  const double latest = lastHeard(*std::ranges::max_element(findings.ranks, {}, lastHeard));
  std::vector<std::string> silent;
  for (const Finding& rank : findings.ranks) {
    if (!rank.trial.finished && lastHeard(rank) < latest - overdue)
      silent.push_back(
          fmt::format("{}, since {:.0f} s", rank.trial.location.name(), lastHeard(rank)));
  }
  findings.verdict.fail(
      fmt::format("the screen has not finished, and this is what it knew after {:.0f} s{}", latest,
                  silent.empty() ? "" : "; nothing has come from " + inBrief(silent)));
}

void giveVerdict(Findings& findings) {
  Verdict& verdict = findings.verdict;
  std::map<Health, std::vector<std::string>> names;
  std::set<std::string> warnings;
  std::int64_t results = 0;
  for (const Finding& rank : findings.ranks) {
    names[rank.status].push_back(rank.trial.location.name());
    results += rank.checksum ? 1 : 0;
    if (rank.status >= Health::slow)
      warnings.insert(rank.trial.warnings.begin(), rank.trial.warnings.end());
  }
  const auto sentence = [&](Health status, const char* what) {
    return fmt::format("{} of {} rank(s) {}: {}", names[status].size(), findings.ranks.size(), what,
                       inBrief(names[status]));
  };
  if (!names[Health::failed].empty()) verdict.fail(sentence(Health::failed, "failed"));
  if (!names[Health::wrong].empty()) {
    verdict.fail(sentence(Health::wrong, findings.standard.checksum
                                             ? "gave wrong bits"
                                             : "cannot be cleared, as there is no majority"));
  }
  if (!names[Health::slow].empty()) verdict.warn(sentence(Health::slow, "ran slow"));
  judgeLinks(findings);
  if (results == 1 && findings.standard.source == "the majority")
    verdict.warn("only one rank gave a checksum, and nothing confirms it: give --expect-checksum");
  for (const std::string& warning : warnings) verdict.warn(warning);
  if (findings.ranks.size() > 1 && names[Health::ok].empty() && names[Health::slow].empty())
    findings.notes.emplace_back("no rank was cleared, so suspect the flags before the machine");
  if (!findings.finished) failUnfinished(findings);
}

}  // namespace

const char* wordFor(Health status) {
  return std::array{"wrong", "failed", "slow", "ok"}[static_cast<int>(status)];
}

std::string BadLink::name() const {
  if (isOfHosts) return fmt::format("{} and {}", hosts[0], hosts[1]);
  return fmt::format("rank {} on {} and rank {} on {}", ranks[0], hosts[0], ranks[1], hosts[1]);
}

Findings::Findings(std::vector<Trial> trials, const Judging& judging)
    : standard(judging.standard), teamSize(judging.teamSize), finished(judging.finished) {
  standard.complete(trials);
  const std::vector<int> hostOf = numberHosts(trials);
  for (Trial& trial : trials) ranks.push_back({.trial = std::move(trial)});
  for (Finding& rank : ranks) judgeAlone(rank, *this);
  sortIntoKinds(ranks);
  const std::optional<double> slowBelow =
      teamSize > 1 ? judgeTeams(*this, hostOf, judging.slowBelow) : judging.slowBelow;

  std::map<std::string, std::vector<double>> rates;
  for (const Finding& rank : ranks) {
    if (rank.trial.rate) rates[rank.kind].push_back(*rank.trial.rate);
  }
  for (const auto& [kind, all] : rates) kinds.emplace(kind, Peers(all, slowBelow));
  for (Finding& rank : ranks) {
    if (!rank.trial.rate) continue;
    if (teamSize == 1) judgeRate(rank, kinds.at(rank.kind));
    judgeTrend(rank, kinds.at(rank.kind));
  }
  giveVerdict(*this);
  warnOfUntriedCards(*this);
  const auto bound = std::ranges::find_if(
      ranks, [](const Finding& rank) { return !rank.trial.idleCores.empty(); });
  if (bound != ranks.end()) notes.push_back(bound->trial.idleCores);
}

std::vector<std::string> Findings::hostsToDrain() const {
  return hostsWhere(ranks, [](const Finding& rank) { return rank.status < Health::slow; });
}

std::optional<double> Findings::joules() const {
  std::map<std::string, double> byCard;  // ranks that share a card read the same counter
  for (const Finding& rank : ranks) {
    const std::string& uuid = rank.trial.location.uuid;
    if (uuid.empty()) continue;
    if (!rank.trial.joules) return {};
    byCard[uuid] = std::max(byCard[uuid], *rank.trial.joules);
  }
  std::optional<double> sum;
  for (const auto& [uuid, joules] : byCard) sum = sum.value_or(0) + joules;
  return sum;
}

}  // namespace comd
