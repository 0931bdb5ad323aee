#include "run.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>

#include "checks/audit.hpp"
#include "io/checkpoint.hpp"
#include "io/dump.hpp"
#include "io/report.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

std::atomic<bool> stopSignalled = false;

class Run {
 public:
  Run(const Options& options, const System& system, const SimulationSetup& setup,
      Simulation& simulation, Backend& backend, const Console& console)
      : options_(options),
        system_(system),
        setup_(setup),
        simulation_(simulation),
        backend_(backend),
        console_(console),
        auditor_(setup),
        thermo_(setup.ranks.isRoot() ? options.thermo : "", !options.restart.empty()),
        end_(setup.initial.step + options.steps) {
    // A path that cannot be written is better found now than after the run.
    if (!options.checkpoint.empty()) requireWritableCheckpoint(options.checkpoint, setup.ranks);
    if (!options.dump.empty()) dump_.emplace(setup, options.dump, !options.restart.empty());
  }

  Outcome operator()() {
    for (const std::string& warning : system_.warnings) outcome_.verdict.warn(warning);
    try {
      Measurement now = simulation_.measure();
      audit(now);
      console_.startTable(record(now));
      now = loop(now);
      console_.endTable(now.step % options_.printRate != 0 && options_.steps > 0);
      if (now.step != setup_.initial.step) audit(now);
      if (dump_) writeDump(now);
      if (!options_.checkpoint.empty()) save(now);
    } catch (const CheckFailure& failure) {
      outcome_.verdict.fail(failure.what());
    }
    energy_.judge(outcome_.verdict);
    outcome_.activity = simulation_.activity();
    return std::move(outcome_);
  }

 private:
  static bool isDue(std::int64_t step, std::int64_t every) {
    return every > 0 && step % every == 0;
  }

  /// The next step at which anything is printed or written.
  std::int64_t nextStop(std::int64_t step) const {
    std::int64_t next = end_;
    for (const std::int64_t every :
         {options_.printRate, options_.dumpEvery, options_.checkpointEvery}) {
      if (every > 0) next = std::min(next, step + (every - step % every));
    }
    return next;
  }

  /// What belongs to the last step is left to the caller, outside the timed loop.
  Measurement loop(Measurement now) {
    if (dump_ && dump_->empty() && options_.dumpEvery > 0 && now.step < end_) writeDump(now);
    setup_.ranks.barrier();
    const auto timer = backend_.timers.time(Timer::loop);
    Progress progress(console_, now.step, end_, setup_.timeStep);
    const Simulation::Watcher watcher = [&](std::int64_t step) {
      progress.show(step);
      return stopSignalled.load();
    };
    double lastRowAt = 0;
    while (now.step < end_) {
      now = simulation_.advance(nextStop(now.step) - now.step, watcher);
      if (now.stopWanted && now.step < end_) {
        outcome_.verdict.warn(
            fmt::format("a signal stopped the run at step {} of {}", now.step, end_));
        end_ = now.step;
      }
      if (isDue(now.step, options_.printRate) || now.step == end_) {
        const double seconds = timer.elapsed() - std::exchange(lastRowAt, timer.elapsed());
        const auto steps = static_cast<double>(now.step - outcome_.rows.back().step);
        progress.clear();
        console_.printRow(record(now),
                          1e6 * seconds * setup_.ranks.size() / (steps * system_.atomCount));
        if (options_.fullCheck && now.step < end_) audit(now);
      }
      if (now.step == end_) break;
      if (dump_ && isDue(now.step, options_.dumpEvery)) writeDump(now);
      if (isDue(now.step, options_.checkpointEvery)) save(now);
    }
    return now;
  }

  double timeAt(std::int64_t step) const {
    return system_.startTime + static_cast<double>(step - setup_.initial.step) * setup_.timeStep;
  }

  const Row& record(const Measurement& now) {
    energy_.observe(now);
    const Row& row = outcome_.rows.emplace_back(now, timeAt(now.step), system_.box.volume());
    thermo_.write(row);
    return row;
  }

  void audit(const Measurement& now) {
    if (options_.fullCheck) return auditor_.checkAll(simulation_, now.step, simulation_.atoms());
    auditor_.checkSample(simulation_, now.step);
  }

  // A full disk does not cost the run its result.

  void writeDump(const Measurement& now) {
    const std::vector<AtomRecord> atoms = simulation_.atoms();
    VirialTensor virial;
    auditor_.checkAll(simulation_, now.step, atoms, &virial);
    try {
      dump_->write(now, timeAt(now.step), atoms, virial);
    } catch (const InputError& error) {
      outcome_.verdict.warn(fmt::format("step {}: {}", now.step, error.what()));
      dump_.reset();
    }
  }

  void save(const Measurement& now) {
    energy_.observe(now);  // a state that has blown up must not replace a good one
    const CheckpointHeader header{system_.settings,    system_.potential.fingerprint,
                                  system_.box.edges(), now.step,
                                  timeAt(now.step),    now.atoms,
                                  now.checksum};
    try {
      writeCheckpoint(options_.checkpoint, header, simulation_.atoms(), setup_.ranks);
    } catch (const InputError& error) {
      if (!std::exchange(saveFailed_, true) || now.step == end_) {
        outcome_.verdict.warn(fmt::format("step {} was not saved: {}", now.step, error.what()));
      }
    }
  }

  const Options& options_;
  const System& system_;
  const SimulationSetup& setup_;
  Simulation& simulation_;
  Backend& backend_;
  const Console& console_;
  Auditor auditor_;
  EnergyWatch energy_;
  ThermoFile thermo_;
  std::optional<DumpFile> dump_;
  Outcome outcome_;
  std::int64_t end_;
  bool saveFailed_ = false;
};

}  // namespace

void catchStopSignals() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { stopSignalled = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGUSR1}) sigaction(signal, &action, nullptr);
}

Outcome runSteps(const Options& options, const System& system, const SimulationSetup& setup,
                 Simulation& simulation, Backend& backend, const Console& console) {
  return Run(options, system, setup, simulation, backend, console)();
}

}  // namespace comd
