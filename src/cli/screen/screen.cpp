#include "cli/screen/screen.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "cli/exit_status.hpp"
#include "cli/report.hpp"
#include "cli/screen/collection.hpp"
#include "cli/screen/repeats.hpp"
#include "cli/screen/table.hpp"
#include "setup/file_plan.hpp"

namespace comd {
namespace {

Standard standardOf(const Options& options, const System& system) {
  if (options.expectedChecksum) return {options.expectedChecksum, "--expect-checksum"};
  if (system.expected && system.steps == BundledFigures::step)
    return {system.expected->checksum, "the bundled figure"};
  return {};
}

/// Returns what went wrong, or nothing.
std::string writeDrainList(const std::string& path, const Findings& findings) {
  if (path.empty()) return {};
  std::ofstream file(path);
  for (const std::string& host : findings.hostsToDrain()) file << host << '\n';
  file.close();
  return file ? "" : fmt::format("cannot write {}: {}", path, std::strerror(errno));
}

/// A screen that crashes writes nothing, and must not seem to have found what the last one did.
void clearEarlierResults(const Options& options, const System& system, const Communicator& world) {
  world.collectively([&] {
    if (!world.isRoot()) return;
    refuseOverwriting(options, system);
    for (const std::string& path : {options.report, options.drainList}) clearEarlier(path);
  });
}

/// Nor must one that is refused. It has read no potential, so the flags say which files to spare.
System describeOrClear(const Options& options, const Communicator& world) {
  try {
    Inputs inputs;
    return describeSystem(options, inputs, world);
  } catch (const InputError&) {
    System named;
    const std::filesystem::path folder = options.potDir.value_or(named.settings.potDir);
    std::istringstream list(options.potName.value_or(named.settings.potName));
    for (std::string name; std::getline(list, name, ',');)
      named.potentialFiles.insert(named.potentialFiles.end(), {name, folder / name});
    named.settings.potDir = folder;
    clearEarlierResults(options, named, world);
    throw;
  }
}

int conclude(const Options& options, const System& system, std::vector<Trial> trials) {
  // What no rank can run says nothing about any of them.
  if (std::ranges::all_of(trials, &Trial::refused)) {
    printError(trials.front().failure);
    return exitStatus::refused;
  }
  const Findings findings(std::move(trials), standardOf(options, system), options.slowBelow);
  Console console(true);
  console.say("{}", tableOf(findings));
  const std::string drain = writeDrainList(options.drainList, findings);
  const std::string json = Report(options, system, findings).write(options, console);
  return statusOfVerdict(findings.verdict, options.strict, statusOfWrites(console, {drain, json}));
}

}  // namespace

int runScreen(Options options, const Communicator& world, const Instruments& instruments) {
  const Communicator node = world.node(), alone = world.split(world.rank());
  // Only ranks that may use a card are counted when the cards are dealt out.
  const Communicator dealtTo = node.split(options.backend == "openmp" ? 1 : 0);
  options.caller.cardTurn = dealtTo.rank();
  options.caller.nodeShare = {node.size(), shareOutCores(node)};

  const System system = describeOrClear(options, world);
  clearEarlierResults(options, system, world);
  requireWritableOutputs(options, world);
  Console(world.isRoot()).describeScreen(options, system, world.size());

  Collection collection(
      world, options.duration + options.screenTimeout,
      [&](std::vector<Trial> trials) { std::_Exit(conclude(options, system, std::move(trials))); });
  const auto located = [&](const Location& location) { collection.announce(location); };
  int status = exitStatus::success;
  if (auto trials = collection.handIn(repeatJob(options, alone, dealtTo, instruments, located))) {
    const bool someHang = !std::ranges::all_of(*trials, &Trial::finished);
    status = conclude(options, system, std::move(*trials));
    if (someHang) MpiRuntime::abort(status);
  }
  return world.maxAsleep(status);
}

}  // namespace comd
