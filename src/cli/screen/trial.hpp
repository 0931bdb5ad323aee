// What one rank of a screen found, running the job by itself again and again.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "parallel/card.hpp"
#include "setup/location.hpp"

namespace comd {

/// The step and the checksum of each row.
using Trace = std::vector<std::pair<std::int64_t, std::uint64_t>>;

/// The repeats that gave the same rows.
struct Result {
  Trace trace;
  bool complete = true;  // else a check or an error cut it short
  std::int64_t repeats = 0, firstRepeat = 0;

  std::uint64_t checksum() const { return trace.back().second; }
};

/// Some repeats in a row.
struct Spell {
  double seconds = 0;  // at its end, since the screen began
  double rate = 0;     // atoms/µs
  CardReading card;
};

struct Trial {
  Location location;
  bool finished = false;  // else the rank has said no more than where it sits
  std::vector<Result> results;
  std::int64_t repeats = 0;
  std::optional<double> rate, joules;
  std::vector<Spell> history;
  std::string failure;
  bool refused = false;  // the job, before its first step
  std::vector<std::string> warnings;
  int visibleCards = 0;
  std::string whyNoCard;  // if it looked for one, and ran on its cores instead
  std::string idleCores;  // on its node
};

/// Of an even count, the upper one. There must be some.
double medianOf(std::vector<double> values);

}  // namespace comd
