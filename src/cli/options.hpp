// What the command line says.
#pragma once

#include "settings/flags.hpp"
#include "setup/caller.hpp"

namespace comd {

struct Options : Config {
  std::string programName = "CoMD";  // argv[0] without its folder
  Names notes;                       // remarks on flags that have no effect, a line each
  Caller caller;
};

/// Reads the flags, and then judges them together. Throws InputError, naming the flag.
Options optionsFrom(const std::string& programName, const FlagValues& typed);

}  // namespace comd
