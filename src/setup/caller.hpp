// What the program or script around a simulation knows of its surroundings.
#pragma once

#include <optional>

#include "parallel/node.hpp"

namespace comd {

struct Caller {
  std::optional<int> cardTurn;  // which GPU this rank prefers; empty: by its launcher
  bool sharesGpus = false;      // ranks on one card take turns, where all but one would sleep
  std::optional<NodeShare> nodeShare;  // empty: the simulation's own ranks share out the node
};

}  // namespace comd
