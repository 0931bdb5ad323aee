// The command line: a Config, and what concerns only the program.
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

/// `arguments` starts with the program's name. Throws InputError, naming the flag.
/// With --help or --version, all other flags are ignored. Not thread-safe: it uses getopt_long.
Options parseOptions(const std::vector<std::string>& arguments);

/// The text of --help.
std::string usage(const std::string& programName);

}  // namespace comd
