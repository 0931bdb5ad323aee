#include "setup/file_plan.hpp"

#include "formats/checkpoint.hpp"

namespace comd {
namespace {

std::vector<FileUse> inputsOf(const Config& config, const System& system) {
  std::vector<FileUse> inputs{{"--structure", config.atoms ? "" : config.structure},
                              {"the program", "/proc/self/exe"}};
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

std::vector<FileUse> outputsOf(const Config& config) {
  std::vector<FileUse> outputs{{"--json", config.report},
                               {"--thermo", config.thermo},
                               {"--dump", config.dump},
                               {"--checkpoint", config.checkpoint},
                               {"--drain-list", config.drainList}};
  if (!config.checkpoint.empty())
    outputs.push_back(
        {"the temporary file of --checkpoint", partialCheckpointPath(config.checkpoint)});
  return outputs;
}

void refuseOverwriting(const Config& config, const System& system) {
  const FileUse restart{"--restart", config.handover ? "" : config.restart};
  std::vector<FileUse> taken = inputsOf(config, system);
  for (const FileUse& output : outputsOf(config)) {
    if (output.user != "--checkpoint") requireDifferent(restart, output);  // which may replace it
    for (const FileUse& other : taken) requireDifferent(other, output);
    taken.push_back(output);
  }
}

void requireWritableOutputs(const Config& config, const Communicator& ranks) {
  ranks.collectively([&] {
    for (const std::string& path : {config.report, config.thermo, config.dump, config.drainList}) {
      if (ranks.isRoot() && !path.empty()) requireWritable(path);
    }
  });
  if (!config.checkpoint.empty()) requireWritableCheckpoint(config.checkpoint, ranks);
}

}  // namespace comd
