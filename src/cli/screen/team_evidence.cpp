#include "cli/screen/team_evidence.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace comd {

Told::Told(const TeamRepeat& repeat, const Trial& teller, const Standard& standard)
    : repeat(&repeat),
      result(&teller.teamResults.at(repeat.result)),
      health(!result->complete           ? Health::failed
             : standard.rejects(*result) ? Health::wrong
                                         : Health::slow),
      firstDifference(standard.firstDifference(*result)) {}

Evidence Evidence::with(int rank) const {
  const auto lacksRank = [&](const Told* told) {
    return !std::ranges::binary_search(told->repeat->team, rank);
  };
  Evidence part = *this;
  std::erase_if(part.all, lacksRank);
  std::erase_if(part.bad, lacksRank);
  return part;
}

std::vector<double> Evidence::rates() const {
  std::vector<double> rates;
  for (const Told* told : all) {
    if (told->repeat->rate) rates.push_back(*told->repeat->rate);
  }
  return rates;
}

const Told& Evidence::worst() const { return *std::ranges::min(bad, {}, &Told::health); }

std::string Evidence::remark(const char* how) const {
  const Told& first = worst();
  std::string remark = fmt::format("{} in {} of {} repeat(s) {}", wordFor(first.health), bad.size(),
                                   all.size(), how);
  if (first.health == Health::slow) {
    remark +=
        fmt::format(", at {:.0f}% of other teams' rate", 100 * medianOf(rates()) / first.peersRate);
  } else if (first.health == Health::failed) {
    remark += ": " + first.repeat->failure;
  } else if (first.firstDifference) {
    remark += fmt::format(", first in the row of step {}", *first.firstDifference);
  }
  return remark;
}

}  // namespace comd
