// What the flags say: a Config, and what concerns only the program.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "setup/config.hpp"

namespace comd {

struct Options : Config {
  std::string programName = "CoMD";  // argv[0] without its folder
  std::set<std::string> given;       // long names, without dashes, of the flags that were typed
  std::vector<std::string> notes;    // remarks on flags that have no effect, a line each

  bool help = false;
  bool version = false;
  bool strict = false;  // a WARN exits as a FAIL does
  bool noYaml = false;
  bool taskFarm = false;  // each process of the launcher is meant to run alone
  std::optional<std::uint64_t> expectedChecksum;
  std::optional<double> maxTime;  // seconds

  bool screen = false;
  double duration = 0;         // seconds; 0: once
  double screenTimeout = 600;  // seconds beyond the duration
  std::optional<double> slowBelow;
};

/// The values of each flag that was given, by its long name. One without a value has "".
using TypedValues = std::map<std::string, std::vector<std::string>>;

/// Applies the table of flags, and then judges them together. Throws InputError, naming the flag.
Options applyFlags(Options options, const TypedValues& typed);

}  // namespace comd
