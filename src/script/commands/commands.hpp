// The commands, by their names. Each is a function that takes its words, says that it is done with
// them, and then acts: see language/arguments.hpp. All ranks run it together.
#pragma once

#include "script/model/model.hpp"

namespace comd::script {

using Commands = std::map<std::string, std::function<void(Model&, Arguments&)>>;

/// All but those that steer the script itself.
const Commands& modelCommands();

// Each file has some.
Commands sessionCommands();
Commands settingCommands();
Commands boxCommands();
Commands regionCommands();
Commands creationCommands();
Commands deletionCommands();
Commands atomCommands();
Commands groupCommands();
Commands velocityCommands();
Commands pairCommands();
Commands computeCommands();
Commands fixCommands();
Commands runCommands();
Commands readingCommands();
Commands dataFileCommands();
Commands restartCommands();
Commands thermoCommands();
Commands dumpCommands();

/// For a class that takes its words as it is made.
template <class Command>
void commandOf(Model& model, Arguments& args) {
  Command command(model, args);
  args.done();
  command.carryOut();
}

/// The words of a compute command.
void defineCompute(Model& model, Names words);

Faces takeFaces(Arguments& args);
/// Returns its bit. It is made if it is new.
std::uint32_t makeGroup(Model& model, const std::string& name);
/// The atoms for which a variable is not 0.
std::vector<bool> markedBy(Model& model, const std::string& variable);
/// Once the box is there.
void describeBox(Model& model, const char* lead);
void setPairCoefficients(Model& model, Names words);
/// The other way, for each pair of types, with its cutoff last. The style must be lj/cut or morse.
std::vector<Names> pairCoefficientsOf(const Model& model);
/// The step takes the place of a `*` in the name.
void writeRestart(Model& model, const std::string& pattern);

}  // namespace comd::script
