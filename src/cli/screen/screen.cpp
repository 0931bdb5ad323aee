#include "cli/screen/screen.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "cli/exit_status.hpp"
#include "cli/report.hpp"
#include "cli/screen/table.hpp"
#include "cli/screen/team_rounds.hpp"
#include "setup/file_plan.hpp"

namespace comd {
namespace {

Judging judgingOf(const Options& options, const System& system) {
  Judging judging{.slowBelow = options.slowBelow, .teamSize = options.screenTeam};
  if (options.expectedChecksum) {
    judging.standard = {options.expectedChecksum, "--expect-checksum"};
  } else if (system.expected && system.steps == BundledFigures::step) {
    judging.standard = {system.expected->checksum, "the bundled figure"};
  }
  return judging;
}

std::string drainListOf(const Findings& findings) {
  std::string text;
  for (const std::string& host : findings.hostsToDrain()) text += host + '\n';
  return text;
}

/// Returns what went wrong, or nothing.
std::string writeLast(const std::string& path, const std::string& text) {
  if (path.empty() || replaceWhole(path, text)) return {};
  std::ofstream file(path);
  file << text;
  file.close();
  return file ? "" : fmt::format("cannot write {}: {}", path, std::strerror(errno));
}

/// What is known so far, for a crash to leave behind.
void writeMeanwhile(const Options& options, const System& system, std::vector<Trial> trials) {
  if (options.report.empty() && options.drainList.empty()) return;
  // A job that is being refused says nothing about any rank.
  const auto hasRun = [](const Trial& trial) { return trial.repeats > 0 && !trial.refused; };
  if (std::ranges::none_of(trials, hasRun)) {
    for (Trial& trial : trials) {
      if (trial.refused) trial.failure.clear();
    }
  }
  Judging judging = judgingOf(options, system);
  judging.finished = false;
  const Findings findings(std::move(trials), judging);
  replaceWhole(options.drainList, drainListOf(findings));
  if (!options.report.empty())
    replaceWhole(options.report, Report(options, system, findings).json());
}

void clearResults(const Options& options) {
  for (const std::string& path : {options.report, options.drainList}) clearEarlier(path);
}

/// A screen that crashes at its start must not seem to have found what the last one did.
void clearEarlierResults(const Options& options, const System& system, const Communicator& world) {
  world.collectively([&] {
    if (!world.isRoot()) return;
    refuseOverwriting(options, system);
    clearResults(options);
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
    clearResults(options);
    printError(trials.front().failure);
    return exitStatus::refused;
  }
  const Findings findings(std::move(trials), judgingOf(options, system));
  Console console(true);
  console.say("{}", tableOf(findings));
  const Report report(options, system, findings);
  const std::string drain = writeLast(options.drainList, drainListOf(findings));
  const std::string json = writeLast(options.report, report.json());
  report.writeYaml(options, console);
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
  if (options.screenTeam > world.size()) {
    throw InputError("--screen-team {} needs that many ranks, but {} started", options.screenTeam,
                     world.size());
  }
  requireWritableOutputs(options, world);
  Console(world.isRoot()).describeScreen(options, system, world.size());

  // Ranks that wait for their team give up at the time limit, and need a moment to say so.
  const bool inTeams = options.screenTeam > 1;
  const Communicator inRounds = world.split(0);
  Collection collection(
      world, options.duration + options.screenTimeout + (inTeams ? 3 : 0),
      [&](std::vector<Trial> trials) { writeMeanwhile(options, system, std::move(trials)); },
      [&](std::vector<Trial> trials) { std::_Exit(conclude(options, system, std::move(trials))); });
  Repeater repeater(options, instruments, dealtTo, collection);
  const auto finish = [&] {
    int status = exitStatus::success;
    if (auto trials = collection.handIn(repeater.trial())) {
      const bool someAreStuck = std::ranges::any_of(
          *trials, [](const Trial& trial) { return !trial.finished || trial.stranded; });
      status = conclude(options, system, std::move(*trials));
      if (someAreStuck) MpiRuntime::abort(status);
    }
    return world.maxAsleep(status);
  };
  if (inTeams) {
    runTeamRounds(options, inRounds, alone, repeater, collection,
                  [&] { MpiRuntime::abort(finish()); });
  } else {
    repeater.runAlone(alone, options.duration);
  }
  return finish();
}

}  // namespace comd
