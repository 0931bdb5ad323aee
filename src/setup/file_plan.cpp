#include "setup/file_plan.hpp"

#include "formats/checkpoint.hpp"

namespace comd {
namespace {

std::vector<FileUse> inputsOf(const Config& config, const System& system) {
  std::vector<FileUse> inputs{{"--structure", config.structure}, {"the program", "/proc/self/exe"}};
  const std::string user = config.potName || config.restart.empty()
                               ? "-p (--potName)"
                               : "the potential of " + config.restart;
  for (const std::string& path : system.potentialFiles) inputs.push_back({user, path});
  if (config.potName) {  // even if a pair potential runs
    inputs.push_back({user, std::filesystem::path(system.settings.potDir) / *config.potName});
    inputs.push_back({user, *config.potName});
  }
  return inputs;
}

}  // namespace

std::vector<FileUse> outputsOf(const Config& config, const Settings& before) {
  const Settings settings = withGiven(before, config);
  std::vector<FileUse> outputs{{"--json", config.report},
                               {"--thermo", settings.thermo},
                               {"--dump", settings.dump},
                               {"--checkpoint", settings.checkpoint},
                               {"--drain-list", config.drainList}};
  if (!settings.checkpoint.empty())
    outputs.push_back({"the temporary file of --checkpoint", partialPath(settings.checkpoint)});
  if (config.screen && !config.report.empty())
    outputs.push_back({"the temporary file of --json", partialPath(config.report)});
  if (!config.drainList.empty())
    outputs.push_back({"the temporary file of --drain-list", partialPath(config.drainList)});
  return outputs;
}

void refuseOverwriting(const Config& config, const System& system) {
  const FileUse restart{"--restart", config.restart};
  std::vector<FileUse> taken = inputsOf(config, system);
  for (const FileUse& output : outputsOf(config, system.settings)) {
    if (output.user != "--checkpoint") requireDifferent(restart, output);  // which may replace it
    for (const FileUse& other : taken) requireDifferent(other, output);
    taken.push_back(output);
  }
}

void requireWritableOutputs(const Config& config, const Communicator& ranks) {
  const Settings settings = withGiven({}, config);
  ranks.collectively([&] {
    for (const std::string& path :
         {config.report, settings.thermo, settings.dump, config.drainList}) {
      if (ranks.isRoot() && !path.empty()) requireWritable(path);
    }
  });
  if (!settings.checkpoint.empty()) requireWritableCheckpoint(settings.checkpoint, ranks);
}

}  // namespace comd
