#include "cli/program.hpp"

#include <cstdio>

#include "cli/console.hpp"
#include "cli/process.hpp"
#include "cli/report.hpp"
#include "support/errors.hpp"
#include "support/version.hpp"

namespace comd {
namespace {

void printError(const std::string& message) {
  std::fputs(("CoMD: error: " + message + "\n").c_str(), stderr);
}

/// Runs `work` on the ranks of a group. Bad input is thrown by all of them, and printed by one.
/// Any other error ends the job from here, since freeing a GPU that waits for another would hang.
template <class Work>
int statusOf(const Communicator& ranks, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    if (ranks.isRoot()) printError(error.what());
    return exitStatus::refused;
  } catch (const std::exception& error) {
    // The other ranks know nothing of this, and would wait for ever.
    const bool memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    std::fflush(stdout);
    fmt::print(stderr, "CoMD: error on rank {}: {}\n", Communicator::world().rank(),
               memory ? "out of memory" : error.what());
    MpiRuntime::abort(exitStatus::broken);
  }
}

/// Prints the step table as the rows come, and keeps them for the reports.
class TablePrinter final : public Observer {
 public:
  TablePrinter(const Options& options, const Simulation& simulation, Console& console)
      : options_(options), simulation_(simulation), console_(console) {}

  RowLog rows;

  void row(const Row& row, double seconds) override {
    if (console_.speaks() && (!options_.report.empty() || !options_.noYaml)) rows.add(row);
    const std::int64_t steps = row.step - std::exchange(lastStep_, row.step);
    if (!progress_) {
      progress_.emplace(console_, row.step, row.step + options_.steps,
                        simulation_.system().settings.method.timeStep);
      return console_.startTable(row);
    }
    progress_->clear();
    const double atomSteps = static_cast<double>(steps) * static_cast<double>(row.atoms);
    console_.printRow(row, 1e6 * seconds * simulation_.placement().workers.size() / atomSteps);
  }

  bool beforeStep(std::int64_t step) override {
    progress_->show(step);
    // As after `CoMD | head`: nobody is left to see the result.
    const bool unseen = console_.writeError() == EPIPE && options_.report.empty() &&
                        options_.thermo.empty() && options_.dump.empty() &&
                        options_.checkpoint.empty();
    return unseen || stopWasSignalled();
  }

  void stepsEnded() override {
    console_.endTable(lastStep_ % options_.printRate != 0 && options_.steps > 0);
  }
  void note(const std::string& text) override { console_.remark(text); }

 private:
  const Options& options_;
  const Simulation& simulation_;
  Console& console_;
  std::optional<Progress> progress_;
  std::int64_t lastStep_ = 0;
};

/// Prints what could not be written, and returns the status for that.
int statusOfWrites(const Console& console, std::vector<std::string> problems = {}) {
  if (console.writeError() != 0)
    problems.push_back(fmt::format("cannot write stdout: {}", std::strerror(console.writeError())));
  std::erase(problems, "");
  for (const std::string& problem : problems) printError(problem);
  return problems.empty() ? exitStatus::success : exitStatus::broken;
}

int simulate(const Options& options, Simulation& simulation) {
  Console console(simulation.placement().workers.isRoot());
  console.describe(options, simulation.system(), simulation.placement());
  if (options.planOnly) return statusOfWrites(console);

  TablePrinter table(options, simulation, console);
  const Outcome outcome = simulation.run(options.steps, table);
  console.conclude(outcome);
  int status = exitStatus::success;
  if (console.speaks()) {
    const Report report(options, simulation, outcome, table.rows);
    const std::string json = options.report.empty() ? "" : report.writeJson(options.report);
    // Nobody asked for this one, so a working folder that is read-only does not fail the run.
    const std::string yaml = options.noYaml ? "" : report.writeYaml(options.programName);
    if (!yaml.empty()) console.remark("Warning: " + yaml);
    status = statusOfWrites(console, {outcome.thermoError, json});
  }
  if (outcome.verdict.failed()) return exitStatus::failed;
  const bool warned = !outcome.verdict.reasons().empty();
  return options.strict && warned ? std::max(status, exitStatus::failed) : status;
}

int runJob(const std::vector<std::string>& arguments, const Instruments& instruments) {
  const Communicator world = Communicator::world();
  Options options;
  world.collectively([&] { options = parseOptions(arguments); });
  if (options.help || options.version) {
    Console console(world.isRoot());
    console.say("{}",
                options.help ? usage(options.programName) : fmt::format("CoMD {}", version()));
    return statusOfWrites(console);
  }
  if (!options.checkpoint.empty()) catchStopSignals();

  Simulation simulation(options, world, instruments);
  const auto work = [&] { return simulate(options, simulation); };
  return world.maxAsleep(simulation.works() ? statusOf(simulation.placement().workers, work)
                                            : exitStatus::success);
}

}  // namespace

int runProgram(const std::vector<std::string>& arguments, const Instruments& instruments) {
  return statusOf(Communicator::world(), [&] { return runJob(arguments, instruments); });
}

}  // namespace comd
