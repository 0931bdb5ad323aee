// The entries of list.inc by name, for the command line and for Python's keywords.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "settings/config.hpp"
#include "settings/value.hpp"

namespace comd {

struct Flag {
  enum Trait : unsigned {
    repeats = 1,  // each value counts, and not just the last
    ends = 2,     // Python's None ends it
    path = 4      // of a file that may be opened after the working folder has changed
  };

  std::string_view heading;  // in --help
  Scope scope;
  void (*apply)(Config&, const Value&);
  char letter;                 // 0 if there is only the long name
  const char* name;            // without dashes
  std::string_view valueName;  // empty if the flag takes no value
  std::string_view help;
  unsigned traits = 0;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  /// How messages name the flag: "-x (--nx)" or "--plan".
  std::string label() const;
};

const std::vector<Flag>& allFlags();
const Flag& flagNamed(std::string_view name);

/// The values of each flag that was given, by its long name.
using FlagValues = std::map<std::string, std::vector<Value>>;

/// Throws InputError, naming the flag.
Config readFlags(const FlagValues& given);

}  // namespace comd
