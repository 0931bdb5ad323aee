// The repeats of teams that count against a rank or a link, and how they are put into words.
#pragma once

#include "cli/screen/findings.hpp"

namespace comd {

/// A team's repeat, as one of its ranks told it.
struct Told {
  Told(const TeamRepeat& repeat, const Trial& teller, const Standard& standard);

  bool isSpoilt() const { return health != Health::slow; }

  const TeamRepeat* repeat;
  const Result* result;
  Health health;  // if it is bad at all
  std::optional<std::int64_t> firstDifference;
  double peersRate = 0, slowBelow = 0;
  bool isOpen = true;  // else a culprit accounts for it
};

/// The repeats of one culprit.
struct Evidence {
  std::vector<const Told*> all, bad;

  /// Those that this rank took part in.
  Evidence with(int rank) const;
  std::vector<double> rates() const;
  /// The first of the gravest.
  const Told& worst() const;
  /// Such as "wrong in 3 of 4 repeat(s) together", where `how` is the last word.
  std::string remark(const char* how) const;
};

}  // namespace comd
