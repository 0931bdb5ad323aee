#pragma once

#include "cli/options.hpp"

namespace comd {

/// `arguments` starts with the program's name. Throws InputError, naming the flag.
/// With --help or --version, all other flags are ignored. Not thread-safe: it uses getopt_long.
Options parseOptions(const std::vector<std::string>& arguments);

/// The text of --help.
std::string usage(const std::string& programName);

}  // namespace comd
