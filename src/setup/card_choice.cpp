#include "setup/card_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>
#include <utility>

#include "engine/any_backend.hpp"
#include "parallel/card.hpp"
#include "parallel/node.hpp"

namespace comd {
namespace {

using Cards = std::vector<std::string>;

/// Kuhn's matching, in which each card takes up to `room` ranks.
struct Deal {
  const std::vector<Cards>& wanted;
  Cards dealt = Cards(wanted.size());
  std::ptrdiff_t room = 1;

  /// If all of its cards are full, it asks their ranks to move.
  bool assign(std::size_t rank, std::set<std::string>& asked) {  // NOLINT(misc-no-recursion)
    const auto free = std::ranges::find_if(wanted[rank], [&](const std::string& card) {
      return std::ranges::count(dealt, card) < room;
    });
    if (free != wanted[rank].end()) {
      dealt[rank] = *free;
      return true;
    }
    for (const std::string& card : wanted[rank]) {
      if (!asked.insert(card).second) continue;
      for (std::size_t other = 0; other < dealt.size(); ++other) {
        if (dealt[other] != card || !assign(other, asked)) continue;
        dealt[rank] = card;
        return true;
      }
    }
    return false;
  }
};

/// A card that the driver cannot name is dealt like any other, and its rank then fails.
Cards uuidsOf(int count) {
  Cards uuids;
  for (int device = 0; device < count; ++device) {
    try {
      uuids.push_back(cardUuid(device));
    } catch (const std::runtime_error&) {
      uuids.push_back(fmt::format("unnamed-{}", device));
    }
  }
  return uuids;
}

/// By their numbers or UUIDs. A UUID that is not here may be that of another node's card.
Cards named(const Cards& visible, const std::vector<std::string>& names) {
  Cards cards;
  for (const std::string& name : names) {
    if (std::isdigit(static_cast<unsigned char>(name[0])) != 0) {
      if (std::stoul(name) >= visible.size()) return {};
      cards.push_back(visible[std::stoul(name)]);
    } else if (std::ranges::count(visible, name) > 0) {
      cards.push_back(name);
    }
  }
  return cards;
}

}  // namespace

std::vector<std::string> dealCards(const std::vector<std::vector<std::string>>& wanted) {
  Deal deal{wanted};
  for (bool waiting = true; std::exchange(waiting, false); ++deal.room) {
    for (std::size_t rank = 0; rank < wanted.size(); ++rank) {
      std::set<std::string> asked;
      if (deal.dealt[rank].empty() && !wanted[rank].empty() && !deal.assign(rank, asked))
        waiting = true;
    }
  }
  return deal.dealt;
}

CardChoice chooseCard(const Names& devices, const Caller& caller, const Communicator& node) {
  const GpuCount gpus = countGpus();
  const Cards visible = uuidsOf(gpus.count);
  Cards mine = devices.empty() ? visible : named(visible, devices);
  // Processes that know nothing of each other still start from different cards.
  const int turn = caller.cardTurn.value_or(rankOnNode().value_or(node.rank()));
  if (!mine.empty()) std::rotate(mine.begin(), mine.begin() + turn % std::ssize(mine), mine.end());

  const std::vector<char> text = node.gathered<char>(fmt::format("{}\n", fmt::join(mine, " ")));
  std::istringstream lines({text.begin(), text.end()});
  std::vector<Cards> wanted;
  std::set<std::string> all;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    wanted.emplace_back(std::istream_iterator<std::string>(words),
                        std::istream_iterator<std::string>());
    all.insert(wanted.back().begin(), wanted.back().end());
  }

  CardChoice choice{.onNode = static_cast<int>(all.size()), .whyNone = gpus.whyNone};
  if (!mine.empty()) {
    const std::string card = dealCards(wanted).at(node.rank());
    choice.device = static_cast<int>(std::ranges::find(visible, card) - visible.begin());
  } else if (!visible.empty()) {
    choice.whyNone =
        fmt::format("--device {} names a GPU that is not here; from number 0 on, there are {}",
                    fmt::join(devices, ","), fmt::join(visible, ", "));
  }
  return choice;
}

}  // namespace comd
