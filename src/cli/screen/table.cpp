#include "cli/screen/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

namespace comd {
namespace {

constexpr std::size_t mostRanks = 20, mostLinks = 10, mostKinds = 8;

std::string hex(const std::optional<std::uint64_t>& checksum) {
  return checksum ? fmt::format("{:016x}", *checksum) : "-";
}

std::string ranksOf(const Findings& findings) {
  std::vector<const Finding*> shown;
  for (const Finding& rank : findings.ranks) shown.push_back(&rank);
  std::ranges::stable_sort(shown, {}, [&](const Finding* rank) {
    const std::optional<double>& rate = rank->trial.rate;
    const bool byRate = rate && rank->status >= Health::slow;
    return std::tuple(rank->status, !rank->sinking,
                      byRate ? *rate / findings.kinds.at(rank->kind).median : 0);
  });
  std::map<std::string, int> leftOut;
  for (; shown.size() > mostRanks; shown.pop_back()) leftOut[wordFor(shown.back()->status)] += 1;

  std::size_t width = 4;
  for (const Finding* rank : shown) width = std::max(width, rank->trial.location.host.size());
  constexpr std::string_view layout = "  {:<6} {:>6}  {:<{}}  {:<16} {:>9} {:>7}  {}\n";
  std::string text = fmt::format(layout, "Status", "Rank", "Host", width, "Checksum", "Atoms/us",
                                 "Repeats", "Device");
  for (const Finding* rank : shown) {
    const Trial& trial = rank->trial;
    text +=
        fmt::format(layout, wordFor(rank->status), trial.location.rank, trial.location.host, width,
                    hex(rank->checksum), trial.rate ? fmt::format("{:.4g}", *trial.rate) : "-",
                    trial.repeats, trial.location.device());
    if (!rank->remarks.empty())
      text += fmt::format("{:17}{}\n", "", fmt::join(rank->remarks, "; "));
  }
  for (const auto& [word, count] : leftOut) text += fmt::format("  and {} more {}\n", count, word);
  return text;
}

std::string linksOf(const Findings& findings) {
  if (findings.links.empty()) return {};
  std::string text = "\n  Status  Link\n";
  std::size_t count = 0;
  for (const BadLink& link : findings.links) {
    if (count++ == mostLinks)
      return text + fmt::format("  and {} more links\n", findings.links.size() - mostLinks);
    text +=
        fmt::format("  {:<6}  {}\n{:17}{}\n", wordFor(link.status), link.name(), "", link.remark);
  }
  return text;
}

std::string kindsOf(const Findings& findings) {
  if (findings.kinds.empty()) return {};
  std::string text = "\n   Ranks    Median   Slowest   Fastest  Slow below  Kind of device\n";
  std::size_t count = 0;
  for (const auto& [kind, peers] : findings.kinds) {
    if (count++ == mostKinds)
      return text + fmt::format("  and {} more kinds\n", findings.kinds.size() - mostKinds);
    text += fmt::format("  {:6} {:9.4g} {:9.4g} {:9.4g} {:11.4g}  {}\n", peers.ranks, peers.median,
                        peers.least, peers.most, peers.slowBelow * peers.median, kind);
  }
  return text;
}

}  // namespace

std::string tableOf(const Findings& findings) {
  std::string text =
      fmt::format("\n{}{}{}\nScreen:\n", ranksOf(findings), linksOf(findings), kindsOf(findings));
  const auto& [checksum, source, rows] = findings.standard;
  text += fmt::format("  Held against    : {}{}\n", source, checksum ? ", " + hex(checksum) : "");
  if (!findings.coverage.empty()) text += "  Teams           : " + findings.coverage + "\n";
  if (const auto joules = findings.joules())
    text += fmt::format("  GPU energy      : {:.1f} J\n", *joules);
  if (const auto hosts = findings.hostsToDrain(); !hosts.empty())
    text += fmt::format("  Hosts to drain  : {}\n", inBrief(hosts));
  for (const std::string& note : findings.notes) text += "  Note            : " + note + "\n";
  text += fmt::format("  Verdict         : {}", findings.verdict.word());
  for (const std::string& reason : findings.verdict.reasons()) text += "\n    - " + reason;
  return text;
}

}  // namespace comd
