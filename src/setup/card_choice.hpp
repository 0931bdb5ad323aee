// Which GPU a rank takes. A launcher may show each rank other cards, or the same ones under other
// numbers, so they are dealt by their UUIDs.
#pragma once

#include <string>
#include <vector>

#include "parallel/communicator.hpp"
#include "settings/settings.hpp"
#include "setup/caller.hpp"

namespace comd {

struct CardChoice {
  int device = -1;  // by this process's numbers
  int onNode = 0;   // the cards that any of its ranks may use
  std::string whyNone;
};

/// All ranks of a node call this together.
CardChoice chooseCard(const Names& devices, const Caller& caller, const Communicator& node);

/// `wanted` lists each rank's cards, the one that it prefers first. Returns the card of each rank,
/// or "" if it has none. No card gets more ranks than some card must.
std::vector<std::string> dealCards(const std::vector<std::vector<std::string>>& wanted);

}  // namespace comd
