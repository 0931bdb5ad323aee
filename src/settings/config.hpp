// What is asked of a stage, with a member for each entry of list.inc. A setting that is left empty
// keeps the value of the stage before, or of the checkpoint, or else its default.
#pragma once

#include <initializer_list>
#include <utility>

#include "settings/settings.hpp"

namespace comd {

/// When a setting may be given, and what a new stage does with it.
enum class Scope {
  potential,   // at the start; it then stays
  start,       // likewise; it describes the first atoms
  dynamics,    // to a stage of time steps; a minimisation ends it
  minimizing,  // to a minimisation; time steps end it
  eitherKind,  // to both; a change from one kind to the other ends it
  anyStage,    // at any time; it then stays
  output,      // likewise, and it changes no atom's motion
  file,        // likewise, but a copy of the simulation does not take it
  machine,     // likewise; a new value moves the simulation, through the host
  program      // on the command line; Python has no keyword for it
};
using Scopes = std::initializer_list<Scope>;

using Composition = std::vector<std::pair<std::string, double>>;

struct Config {
#define SETTING(Type, name, ...) std::optional<Type> name;
#define REQUEST(Type, name, usual, ...) Type name = usual;
#include "settings/expand.inc"

  bool unwraps = false;  // the caller will ask for unwrapped positions
  /// The flags or keywords that it was read from, by their long names, with their values as text.
  std::map<std::string, Names> given;

  double initialTemperature() const { return temperature.value_or(600); }

  Config only(Scopes scopes) const;
  /// With all that `later` asks for in the place of its own.
  Config then(const Config& later) const;
  /// Whether `later` asks for nothing new.
  bool covers(const Config& later) const;
  /// The flags of all that it asks for in a scope, as messages name them.
  Names labelsIn(Scope scope) const;
  /// Throws InputError for a number or a word that its flag would refuse.
  void requireValid() const;
};

/// With all that `config` gives in their place, and no thought for how they fit together.
Settings withGiven(Settings settings, const Config& config);
/// Those of one scope.
void copySettings(Scope scope, const Settings& from, Settings& to);
bool agreeOn(Scope scope, const Settings& one, const Settings& other);

}  // namespace comd
