// Ids count from 0. A message names an atom as the user's file does.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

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

  /// Such as "atom 21". All ranks call it together.
  std::string nameOf(std::uint64_t id, const Communicator& ranks) const;
};

}  // namespace comd
