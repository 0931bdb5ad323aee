// Ids count from 0. A message names an atom as the user's file does.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "checks/check_failure.hpp"
#include "parallel/communicator.hpp"

namespace comd {

struct AtomNames {
  struct Label {
    std::uint64_t id;
    std::int64_t number;
  };

  std::uint64_t first = 0;    // what id 0 is called
  std::uint64_t perCopy = 0;  // the ids in each copy of a replicated structure, else 0
  /// This rank's share of the atoms whose file gives them another number than `first` + id.
  std::vector<Label> labels;

  // All ranks call these together.

  /// Such as "atom 21".
  std::string nameOf(std::uint64_t id, const Communicator& ranks) const;
  /// The failure's message, with its atom named.
  std::string explain(const CheckFailure& failure, const Communicator& ranks) const;
};

}  // namespace comd
