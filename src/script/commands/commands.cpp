#include "script/commands/commands.hpp"

namespace comd::script {

const Commands& modelCommands() {
  static const Commands all = [] {
    Commands merged;
    for (const auto some :
         {sessionCommands, settingCommands, boxCommands, regionCommands, creationCommands,
          deletionCommands, atomCommands, groupCommands, velocityCommands, pairCommands,
          computeCommands, fixCommands, runCommands, readingCommands, dataFileCommands,
          restartCommands, thermoCommands, dumpCommands})
      merged.merge(some());
    return merged;
  }();
  return all;
}

}  // namespace comd::script
