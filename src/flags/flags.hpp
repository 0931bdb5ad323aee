// The one table of flags, from which the parser, --help and Python's keywords are made.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "flags/flag_value.hpp"
#include "flags/options.hpp"

namespace comd {

struct Flag {
  char letter;                 // 0 if there is only the long name
  const char* name;            // without dashes
  std::string_view valueName;  // empty if the flag takes no value
  std::string_view help;
  void (*apply)(Options&, const FlagValue&);
  /// The minor version that brought it. An abbreviation belongs to the oldest flags that it fits,
  /// so a new flag never takes one away.
  int since = 0;
  bool repeats = false;  // each value counts, and not just the last

  /// How messages name the flag: "-x (--nx)" or "--plan".
  std::string label() const;
};

struct FlagGroup {
  std::string_view title;
  std::vector<Flag> flags;
};

/// Flags take effect in this order, whatever their order on the command line.
const std::vector<FlagGroup>& flagGroups();

/// The flags of all groups, in the same order.
const std::vector<Flag>& allFlags();

}  // namespace comd
