// The bits that every repeat of a screen should give.
#pragma once

#include "cli/screen/trial.hpp"

namespace comd {

struct Standard {
  std::optional<std::uint64_t> checksum;
  std::string source = "nothing";
  Trace rows = {};  // empty if none are known to be right

  /// Takes from the majority what is not given. A rank has one vote, which its repeats share.
  /// Teams vote only if no rank has run by itself, since one bad rank spoils many of them.
  void complete(const std::vector<Trial>& trials);

  /// The step of the first row that is not right.
  std::optional<std::int64_t> firstDifference(const Result& result) const;
  /// Whether it ran to its end, and gave other bits.
  bool rejects(const Result& result) const;
};

}  // namespace comd
