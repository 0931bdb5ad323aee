// What one rank of a screen found, running the job again and again, by itself or in teams.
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

/// Ranks of the whole job, in order.
using Team = std::vector<int>;

/// One repeat that this rank ran in a team.
struct TeamRepeat {
  std::int64_t round = 0;
  Team team;
  std::size_t result = 0;      // among the trial's `teamResults`
  std::optional<double> rate;  // of the whole team, in atoms/µs
  std::string failure;         // which all of its ranks met
};

/// Some repeats in a row.
struct Spell {
  double seconds = 0;  // at its end, since the screen began
  double rate = 0;     // atoms/µs
  CardReading card;
};

struct Trial {
  Location location;
  bool finished = false;        // else the rank was still at work when it last told
  std::vector<Result> results;  // of the rank by itself
  std::int64_t repeats = 0;     // of both kinds
  std::optional<double> rate, joules;
  std::vector<Spell> history;
  std::string failure;   // of this rank's own
  bool refused = false;  // the job, before its first step
  std::vector<std::string> warnings;
  int visibleCards = 0;
  std::string whyNoCard;  // if it looked for one, and ran on its cores instead
  std::string idleCores;  // on its node

  std::optional<double> rateAlone;  // before its teams
  std::string errorInTeam;          // that it did not meet again by itself
  std::vector<TeamRepeat> teamRepeats;
  std::vector<Result> teamResults;
  bool stranded = false;            // in a call that others never finished, so it cannot end MPI
  std::optional<double> lastHeard;  // seconds since the screen began
};

/// Of an even count, the upper one. There must be some.
double medianOf(std::vector<double> values);
/// The value that this `share` of them lie below.
double quantileOf(std::vector<double> values, double share);

}  // namespace comd
