#include "cli/screen/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace comd {
namespace {

constexpr double usualSlowBelow = 0.8;
constexpr double outlier = 3.5 * 1.4826;  // median deviations: 3.5 sigma of a normal distribution
constexpr std::size_t fewestSpells = 6;   // in which to see a trend

/// What more than half of the votes go to. A rank has one vote, which its repeats share.
template <class Choice, class Choose>
std::optional<Choice> majorityOf(const std::vector<Finding>& ranks, const Choose& choose) {
  std::map<Choice, double> votes;
  double cast = 0;
  for (const Finding& rank : ranks) {
    for (const Result& result : rank.trial.results) {
      const std::optional<Choice> choice = result.complete ? choose(result) : std::nullopt;
      if (!choice) continue;
      const double vote = static_cast<double>(result.repeats) / rank.trial.repeats;
      votes[*choice] += vote;
      cast += vote;
    }
  }
  for (const auto& [choice, count] : votes) {
    if (count > cast / 2 + 1e-9) return choice;
  }
  return {};
}

std::optional<std::int64_t> firstDifference(const Trace& trace, const Trace& right) {
  for (const auto& [step, checksum] : trace) {
    const auto row = std::ranges::lower_bound(right, step, {}, &Trace::value_type::first);
    if (row != right.end() && row->first == step && row->second != checksum) return step;
  }
  return {};
}

/// `right` is empty if no rows are known to be right.
void judgeBits(Finding& rank, const Standard& standard, const Trace& right) {
  const Trial& trial = rank.trial;
  std::int64_t firstWrong = 0;
  for (const Result& result : trial.results) {
    const auto step = firstDifference(result.trace, right);
    const bool wrong = result.complete && (result.checksum() != standard.checksum || step);
    if (!rank.firstDifferingStep) rank.firstDifferingStep = step;
    if (result.complete && firstWrong == 0) rank.checksum = result.checksum();
    if (wrong && firstWrong == 0) firstWrong = result.firstRepeat;
    if (wrong) rank.wrongRepeats += result.repeats;
  }
  if (rank.wrongRepeats > 0) {
    rank.status = Finding::wrong;
    rank.remarks.push_back(standard.checksum
                               ? fmt::format("wrong in {} of {} repeat(s), first in repeat {}",
                                             rank.wrongRepeats, trial.repeats, firstWrong)
                               : "no checksum has a majority");
  }
  if (!trial.finished || !trial.failure.empty()) {
    rank.status = Finding::failed;
    rank.remarks.push_back(trial.finished ? trial.failure : "hangs: no answer in the time limit");
  }
  if (rank.firstDifferingStep)
    rank.remarks.push_back(
        fmt::format("first differs in the row of step {}", *rank.firstDifferingStep));
}

Peers peersOf(const std::vector<double>& rates, std::optional<double> slowBelow) {
  const double median = medianOf(rates);
  // Negated, for the lower median: of two ranks, the slower must not set the scatter.
  std::vector<double> deviations;
  for (const double rate : rates) deviations.push_back(-std::abs(std::log(rate / median)));
  return {static_cast<int>(rates.size()), median, std::ranges::min(rates), std::ranges::max(rates),
          slowBelow.value_or(std::min(usualSlowBelow, std::exp(outlier * medianOf(deviations))))};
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
    rank.status = std::min(rank.status, Finding::slow);
    rank.remarks.push_back(fmt::format("runs at {:.0f}% of its peers' median{}", 100 * share,
                                       history.empty() ? "" : inWords(history.back().card)));
  }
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

void giveVerdict(Findings& findings) {
  Verdict& verdict = findings.verdict;
  std::array<std::vector<std::string>, Finding::ok + 1> names;
  std::set<std::string> warnings;
  std::int64_t results = 0;
  for (const Finding& rank : findings.ranks) {
    names[rank.status].push_back(rank.trial.location.name());
    results += rank.checksum ? 1 : 0;
    if (rank.status >= Finding::slow)
      warnings.insert(rank.trial.warnings.begin(), rank.trial.warnings.end());
  }
  const auto sentence = [&](Finding::Status status, const char* what) {
    return fmt::format("{} of {} rank(s) {}: {}", names[status].size(), findings.ranks.size(), what,
                       inBrief(names[status]));
  };
  if (!names[Finding::failed].empty()) verdict.fail(sentence(Finding::failed, "failed"));
  if (!names[Finding::wrong].empty()) {
    verdict.fail(sentence(Finding::wrong, findings.standard.checksum
                                              ? "gave wrong bits"
                                              : "cannot be cleared, as there is no majority"));
  }
  if (!names[Finding::slow].empty()) verdict.warn(sentence(Finding::slow, "ran slow"));
  if (results == 1 && findings.standard.source == "the majority")
    verdict.warn("only one rank gave a checksum, and nothing confirms it: give --expect-checksum");
  for (const std::string& warning : warnings) verdict.warn(warning);
  if (findings.ranks.size() > 1 && names[Finding::ok].empty() && names[Finding::slow].empty())
    findings.notes.emplace_back("no rank was cleared, so suspect the flags before the machine");
}

}  // namespace

const char* Finding::word() const { return std::array{"wrong", "failed", "slow", "ok"}[status]; }

Findings::Findings(std::vector<Trial> trials, Standard given, std::optional<double> slowBelow)
    : standard(std::move(given)) {
  for (Trial& trial : trials) ranks.push_back({.trial = std::move(trial)});
  if (!standard.checksum) {
    standard.checksum = majorityOf<std::uint64_t>(
        ranks, [](const Result& result) { return std::optional(result.checksum()); });
    if (standard.checksum) standard.source = "the majority";
  }
  const Trace right = majorityOf<Trace>(ranks, [&](const Result& result) {
                        const bool endsRight = result.checksum() == standard.checksum;
                        return endsRight ? std::optional(result.trace) : std::nullopt;
                      }).value_or(Trace{});
  for (Finding& rank : ranks) judgeBits(rank, standard, right);

  sortIntoKinds(ranks);
  std::map<std::string, std::vector<double>> rates;
  for (const Finding& rank : ranks) {
    if (rank.trial.rate) rates[rank.kind].push_back(*rank.trial.rate);
  }
  for (const auto& [kind, all] : rates) kinds[kind] = peersOf(all, slowBelow);
  for (Finding& rank : ranks) {
    if (rank.trial.rate) judgeRate(rank, kinds[rank.kind]);
  }
  giveVerdict(*this);
  warnOfUntriedCards(*this);
  const auto bound = std::ranges::find_if(
      ranks, [](const Finding& rank) { return !rank.trial.idleCores.empty(); });
  if (bound != ranks.end()) notes.push_back(bound->trial.idleCores);
}

std::vector<std::string> Findings::hostsToDrain() const {
  return hostsWhere(ranks, [](const Finding& rank) { return rank.status < Finding::slow; });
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
