#include "cli/screen/inquiry.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <set>

namespace comd {
namespace {

constexpr double steadyShare = 0.75;
constexpr double unexplained = 1e-6;         // the chance of a bad repeat without a culprit
constexpr double likely = 0.1, sure = 0.01;  // chances that the end of a link is to blame instead

double logChoose(double all, double some) {
  return std::lgamma(all + 1) - std::lgamma(some + 1) - std::lgamma(all - some + 1);
}

}  // namespace

Inquiry::Inquiry(std::vector<Repeat> repeats, const std::vector<int>& hostOf)
    : repeats_(std::move(repeats)),
      hostOf_(hostOf),
      hosts_(std::ranges::max(hostOf) + 1),
      isOpen_(repeats_.size(), true) {
  for (const Repeat& repeat : repeats_) {
    open_.all += 1;
    if (!repeat.bad) continue;
    open_.bad += 1;
    for (const Suspect& suspect : suspectsIn(*repeat.team)) repeatsOf_[suspect];
  }
  for (std::size_t k = 0; k < repeats_.size() && open_.bad > 0; ++k) {
    for (const Suspect& suspect : suspectsIn(*repeats_[k].team)) {
      if (const auto found = repeatsOf_.find(suspect); found != repeatsOf_.end())
        found->second.push_back(k);
    }
  }
}

std::vector<Culprit> Inquiry::steadyCulprits(double chance) {
  return convict([&](const Suspect& suspect, const Count& count) {
    return count.bad >= steadyShare * count.all &&
           chanceOf(count, open_) * numberLike(suspect) <= chance &&
           (!suspect.isLink() || chanceOfEnds(suspect) < likely);
  });
}

std::vector<Culprit> Inquiry::remainingCulprits() {
  std::vector<Culprit> culprits = convict([&](const Suspect& suspect, const Count& count) {
    // Without a good repeat, nothing tells one rank from another.
    if (open_.bad == open_.all) return suspect.isLink() && count.all == open_.all;
    if (suspect.isLink()) return count.bad > 1 || repeats_[0].team->size() == 2;
    return count.bad > 1 && count.all < open_.all;
  });
  Culprit unknown;
  for (std::size_t k = 0; k < repeats_.size(); ++k) {
    if (isOpen_[k] && repeats_[k].bad) unknown.repeats.push_back(k);
  }
  if (!unknown.repeats.empty()) culprits.push_back(unknown);
  return culprits;
}

/// In the order of their kinds.
std::vector<Suspect> Inquiry::suspectsIn(const Team& team) const {
  std::set<Suspect> suspects;
  for (const int rank : team) {
    const int host = hostOf_[rank];
    suspects.insert({{Suspect::rank, rank, rank}, {Suspect::host, host, host}});
    for (const int other : team) {
      if (rank < other) suspects.insert({Suspect::ranks, rank, other});
      if (host < hostOf_[other]) suspects.insert({Suspect::hosts, host, hostOf_[other]});
    }
  }
  return {suspects.begin(), suspects.end()};
}

std::vector<std::size_t> Inquiry::openRepeatsOf(const Suspect& suspect) const {
  std::vector<std::size_t> open = repeatsOf_.at(suspect);
  std::erase_if(open, [&](std::size_t k) { return !isOpen_[k]; });
  return open;
}

Inquiry::Count Inquiry::countOf(const Suspect& suspect) const {
  Count count;
  for (const std::size_t k : openRepeatsOf(suspect)) {
    count.all += 1;
    count.bad += repeats_[k].bad ? 1 : 0;
  }
  return count;
}

/// Of the suspects of its kind in the whole fleet.
double Inquiry::numberLike(const Suspect& suspect) const {
  const double ends = suspect.isOfHosts() ? hosts_ : static_cast<double>(hostOf_.size());
  return suspect.isLink() ? ends * (ends - 1) / 2 : ends;
}

/// That a `part` gets so many of the bad repeats or more, if they fall at random: Fisher's test.
double Inquiry::chanceOf(const Count& part, const Count& whole) {
  double chance = 0;
  for (auto bad = std::lround(part.bad); bad <= std::lround(std::min(part.all, whole.bad)); ++bad) {
    const auto drawn = static_cast<double>(bad);
    chance +=
        std::exp(logChoose(whole.bad, drawn) + logChoose(whole.all - whole.bad, part.all - drawn) -
                 logChoose(whole.all, part.all));
  }
  return chance;
}

/// That a link would seem so bad, if one of its ends were as bad with all others.
double Inquiry::chanceOfEnds(const Suspect& link) const {
  const Suspect::Kind kind = link.isOfHosts() ? Suspect::host : Suspect::rank;
  return std::max(chanceOf(countOf(link), countOf({kind, link.first, link.first})),
                  chanceOf(countOf(link), countOf({kind, link.second, link.second})));
}

std::vector<Culprit> Inquiry::convict(
    const std::function<bool(const Suspect&, const Count&)>& isGuilty) {
  // The log of the odds that a suspect spoils just its share of repeats, and is the cause of those.
  const auto oddsOf = [&](const Suspect& suspect, const Count& count) {
    const double share = count.bad / count.all, good = count.all - count.bad;
    return count.bad * std::log(share / unexplained) + (good > 0 ? good * std::log(1 - share) : 0) -
           std::log(numberLike(suspect));
  };
  std::priority_queue<std::pair<double, Suspect>> likeliest;
  for (const auto& entry : repeatsOf_) {
    const Count count = countOf(entry.first);
    if (count.bad > 0) likeliest.emplace(oddsOf(entry.first, count), entry.first);
  }
  std::vector<Culprit> culprits;
  while (!likeliest.empty()) {
    const auto [earlierOdds, suspect] = likeliest.top();
    likeliest.pop();
    const Count count = countOf(suspect);
    if (count.bad == 0) continue;
    if (const double odds = oddsOf(suspect, count); odds < earlierOdds) {
      likeliest.emplace(odds, suspect);
    } else if (isGuilty(suspect, count)) {
      culprits.push_back(setAside(suspect));
    }
  }
  return culprits;
}

/// Suspects of one kind that always ran together cannot be told apart.
Culprit Inquiry::setAside(const Suspect& suspect) {
  Culprit culprit{.repeats = openRepeatsOf(suspect)};
  const auto bad =
      std::ranges::find_if(culprit.repeats, [&](std::size_t k) { return repeats_[k].bad; });
  std::map<Suspect::Kind, std::vector<Suspect>> twins;
  for (const Suspect& other : suspectsIn(*repeats_[*bad].team)) {
    if (other.isLink() >= suspect.isLink() && openRepeatsOf(other) == culprit.repeats)
      twins[other.kind].push_back(other);
  }
  const auto single =
      std::ranges::find_if(twins, [](const auto& kind) { return kind.second.size() == 1; });
  if (single != twins.end()) culprit.suspect = single->second.front();
  if (culprit.suspect && culprit.suspect->isLink())
    culprit.endsAreCleared = chanceOfEnds(*culprit.suspect) < sure;
  open_ = open_ - countOf(suspect);
  for (const std::size_t k : culprit.repeats) isOpen_[k] = false;
  return culprit;
}

}  // namespace comd
