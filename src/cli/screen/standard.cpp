#include "cli/screen/standard.hpp"

#include <algorithm>
#include <map>

namespace comd {
namespace {

/// What more than half of the votes go to.
template <class Choice, class Choose>
std::optional<Choice> majorityOf(const std::vector<Trial>& trials, const Choose& choose) {
  const bool byTeams =
      std::ranges::all_of(trials, [](const Trial& trial) { return trial.results.empty(); });
  std::map<Choice, double> votes;
  double cast = 0;
  for (const Trial& trial : trials) {
    const std::vector<Result>& results = byTeams ? trial.teamResults : trial.results;
    double repeats = 0;
    for (const Result& result : results) repeats += static_cast<double>(result.repeats);
    for (const Result& result : results) {
      const std::optional<Choice> choice = result.complete ? choose(result) : std::nullopt;
      if (!choice) continue;
      const double vote = static_cast<double>(result.repeats) / repeats;
      votes[*choice] += vote;
      cast += vote;
    }
  }
  for (const auto& [choice, count] : votes) {
    if (count > cast / 2 + 1e-9) return choice;
  }
  return {};
}

}  // namespace

void Standard::complete(const std::vector<Trial>& trials) {
  if (!checksum) {
    checksum = majorityOf<std::uint64_t>(
        trials, [](const Result& result) { return std::optional(result.checksum()); });
    if (checksum) source = "the majority";
  }
  rows = majorityOf<Trace>(trials, [&](const Result& result) {
           return result.checksum() == checksum ? std::optional(result.trace) : std::nullopt;
         }).value_or(Trace{});
}

std::optional<std::int64_t> Standard::firstDifference(const Result& result) const {
  for (const auto& [step, bits] : result.trace) {
    const auto row = std::ranges::lower_bound(rows, step, {}, &Trace::value_type::first);
    if (row != rows.end() && row->first == step && row->second != bits) return step;
  }
  return {};
}

bool Standard::rejects(const Result& result) const {
  return result.complete && (result.checksum() != checksum || firstDifference(result));
}

}  // namespace comd
