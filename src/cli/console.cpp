#include "cli/console.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "cli/local_time.hpp"
#include "methods/catalog/catalog.hpp"
#include "setup/job_identity.hpp"
#include "setup/sources.hpp"
#include "setup/stage_start.hpp"
#include "support/version.hpp"

namespace comd {
namespace {

/// With at least `decimals`, and with three significant digits where those would show fewer.
std::string fixed(double value, int decimals) {
  const int needed = value > 0 ? 2 - static_cast<int>(std::floor(std::log10(value))) : 0;
  return fmt::format("{:.{}f}", value, std::clamp(needed, decimals, 15));
}

std::string timestamp() { return localTime("%a %b %e %T %Y"); }

std::string timerLabel(const TimerKind& kind) {
  return std::string(std::size_t{2} * kind.depth, ' ') + kind.name;
}

}  // namespace

void Console::remark(const std::string& line) const {
  if (speaks_) std::fputs((line + "\n").c_str(), stderr);
}

void Console::describeJob(const Options& options, const System& system) {
  const Settings& settings = system.settings;
  const Vec3& edges = system.box.edges();
  say("{}: CoMD {} on {}", timestamp(), version(), hostName());
  for (const std::string& note : options.notes) remark(note);

  say("\nSystem:");
  say("  Total atoms      : {:.0f}", system.atomCount);
  say("  Taken from       : {}", system.atomSource);
  say("  Box              : {:.10g} x {:.10g} x {:.10g} Angstroms", edges.x, edges.y, edges.z);
  if (const Vec3& tilt = system.box.cell().tilt; system.box.isTilted())
    say("  Tilts            : xy {:.10g}, xz {:.10g}, yz {:.10g} Angstroms", tilt.x, tilt.y,
        tilt.z);
  if (system.box.periodic() != allAxes)
    say("  Periodic axes    : {}", nameOf(system.box.periodic()));
  if (!system.frozen.empty()) say("  Held atoms       : {}", fmt::join(system.frozen, ", "));
  say("  Potential        : {}, cut off at {:.6g} Angstroms", system.potential.name,
      system.potential.cutoff);
  if (settings.eam) {
    say("  Potential file   : {}", system.potentialSource);
    say("  Convention       : {}", nameOf(settings.convention));
  }
  for (const PairTerm& term : settings.pairTerms) {
    const auto isInUse = [&](const std::string& name) {
      return name == PairTerm::anyElement || speciesOf(system.potential, name) >= 0;
    };
    say("  Pair term        : {}{}", term.text(),
        isInUse(term.first) && isInUse(term.second) ? "" : " (idle: no atoms are of such a pair)");
  }
  for (const Element& element : system.potential.elements)
    say("  Element          : {}, {} amu", element.name, element.mass);
  if (system.initial.temperature)
    say("  Velocities       : drawn for {} K", *system.initial.temperature);
  if (options.displacement > 0)
    say("  Displacements    : up to {} Angstroms", options.displacement);
  if (system.initial.removesRigidMotion) say("  Drift            : stopped at the start");
  if (settings.seed != 0) say("  Seed             : {}", settings.seed);
  if (settings.minimize) {
    say("  Minimisation     : to {} eV/Angstrom in at most {} iterations, with a row every {}",
        settings.minimize->force, system.steps, settings.printRate);
    if (settings.minimizer != Settings{}.minimizer)
      say("  Minimiser        : {}", settings.minimizer);
  } else {
    say("  Steps            : {} of {}{} fs, with a row every {}", system.steps,
        settings.maxMove ? "at most " : "", settings.timeStep, settings.printRate);
  }
  if (settings.maxMove) say("  Longest move     : {} Angstroms in a step", *settings.maxMove);
  if (const MethodInfo& info = methodCatalog().at(settings.thermostat); info.holdsTemperature) {
    say("  Thermostat       : {}, {} K, damping {} fs", info.name, settings.targetTemperature,
        settings.damping);
  } else if (settings.thermostat != Settings{}.thermostat) {
    say("  Thermostat       : {}", info.name);
  }
  if (const auto& ramp = settings.ramp)
    say("  Ramp             : to {} K at step {}", ramp->temperature,
        ramp->firstStep + ramp->steps);
  if (const auto& control = settings.pressureControl) {
    say("  Pressure         : {} GPa on {}{}, {}", control->pressure,
        fmt::join(namesOf(control->yields), ","), control->couple == "iso" ? " together" : "",
        settings.minimize ? fmt::format("to within {} GPa", settings.minimize->stress)
                          : fmt::format("damping {} fs", control->damping));
  }
  for (int k = 0; settings.straining && k < componentCount; ++k) {
    if (const double rate = settings.straining->rate[k]; rate != 0)
      say("  Strain rate      : {} per ps in {}", rate, componentNames[k]);
  }
  if (settings.pressureControl && settings.pressureControl->poissonRatio != 0)
    say("  Free edges       : follow the strain by a Poisson's ratio of {}",
        settings.pressureControl->poissonRatio);
  if (!settings.swap.empty()) {
    say("  Swaps            : {}, {} trials every {} steps, at {}", fmt::join(settings.swap, ","),
        settings.swapTrials, settings.swapEvery,
        settings.swapTemperature ? fmt::format("{} K", *settings.swapTemperature)
                                 : "the thermostat's temperature");
  }
  for (const auto& part : settings.parts) {
    if (!part->isImplied()) say("  Part             : {}", part->label());
  }
  say("  Precision        : {}", nameOf(settings.precision));
  say("  Job              : {}", textOf(system.job));
}

void Console::describeScreen(const Options& options, const System& system, int ranks) {
  describeJob(options, system);
  say("\nMachine:");
  say("  Screening        : {} rank(s), each by itself{}, {}", ranks,
      options.screenTeam > 1 ? fmt::format(" and then in teams of {}", options.screenTeam) : "",
      options.duration > 0 ? fmt::format("for {} s", options.duration) : "once");
}

void Console::describe(const Options& options, const System& system, const Placement& placement) {
  describeJob(options, system);
  const Int3& grid = placement.grid;
  say("\nMachine:");
  say("  Back end         : {} ({})", placement.backend->name(), placement.reason);
  say("  Device           : {}", placement.backend->hardware());
  if (!placement.location.uuid.empty()) say("  UUID             : {}", placement.location.uuid);
  say("  Rank grid        : {} x {} x {} ({})", grid.x, grid.y, grid.z,
      system.settings.grid ? "as asked" : "chosen");
  if (placement.sleepers > 0) {
    say("  Sleeping ranks   : {}, which would share a GPU; give -i -j -k to use them",
        placement.sleepers);
  }
  say("  Threads per rank : {} ({})", placement.threads.threads, placement.threads.reason);
  if (!placement.threads.idleCores.empty())
    say("  Idle cores       : {}", placement.threads.idleCores);
  if (!placement.halo.empty())
    say("  Halo transport   : {} ({})", placement.halo, placement.haloReason);
  say("  List skin        : {:.3g} Angstroms", system.skin);
  const MemoryPlan& memory = placement.memory;
  say("  Atoms per rank   : {:.0f}, and about {:.0f} ghosts", memory.atoms, memory.ghosts);
  say("  Memory per rank  : about {}, {} the {} free here", bytesInWords(memory.backendBytes),
      memory.backendBytes <= placement.availableBytes ? "of" : "which is more than",
      bytesInWords(placement.availableBytes));
  if (memory.hostBytes > 0)
    say("  Memory for files : about {} more per rank, on the host", bytesInWords(memory.hostBytes));
  if (system.settings.precision == Precision::fp64 &&
      placement.backend->favoursMixed(system.potential, memory.atoms)) {
    say("  Advice           : --precision mixed would be two to three times as fast with "
        "this potential");
  }
}

void Console::startTable(const Row& first) {
  say("\nInitial energy : {:.12f}, atom count : {} \n", first.total, first.atoms);
  say("{}: Starting simulation\n", timestamp());
  say("#{:>100}", "Performance");
  say("#  Loop   Time(fs)       Total Energy   Potential Energy     Kinetic Energy  Temperature   "
      "(us/atom)     # Atoms");
  printRow(first, 0);
}

void Console::printRow(const Row& row, double microsecondsPerAtom) {
  say(" {:6} {:10.2f} {:18.12f} {:18.12f} {:18.12f} {:12.4f} {:>10} {:12}", row.step, row.time,
      row.total, row.potential, row.kinetic, row.temperature, fixed(microsecondsPerAtom, 4),
      row.atoms);
}

void Console::endTable(bool lastRowIsEarly) {
  say("{}: Ending simulation", timestamp());
  if (lastRowIsEarly)
    say("Note: the run ends between two regular rows, so the last row comes early.");
}

void Console::conclude(const Outcome& outcome, const std::vector<Location>& locations) {
  printValidation(outcome, locations);
  if (outcome.verdict.failed()) return;
  printTimers(outcome);
  if (const std::optional<double> rate = outcome.atomsPerMicrosecond()) {
    const auto boxed = [&](const char* label, double value, const char* unit) {
      say("\n{0:-<51}\n {1:<29} {2:>6} {3}\n{0:-<51}\n", "", label, fixed(value, 2), unit);
    };
    boxed("Average atom update rate:", outcome.ranks / *rate, "us/atom/task");
    boxed("Average all atom update rate:", 1 / *rate, "us/atom");
    boxed("Average atom rate:", *rate, "atoms/us");
    const std::optional<double> speed = outcome.nanosecondsPerDay();
    say("{}, with {} list builds and {} migrations between ranks.\n",
        speed ? fmt::format("Simulated {} ns/day", fixed(*speed, 2))
              : fmt::format("Took {} iterations", outcome.steps()),
        outcome.activity.listBuilds, outcome.activity.migrations);
  }
  say("{}: CoMD Ending", timestamp());
}

void Console::printValidation(const Outcome& outcome, const std::vector<Location>& locations) {
  say("\n\nSimulation Validation:");
  if (outcome.first) say("  Initial energy  : {:.12f}", outcome.first->total);
  if (!outcome.verdict.failed()) {
    const double first = outcome.first->total;
    const Row& last = *outcome.last;
    say("  Final energy    : {:.12f}", last.total);
    say("  eFinal/eInitial : {:f}", last.total == first ? 1 : last.total / first);
    say("  Final atom count : {}, no atoms lost", last.atoms);
    if (const auto& descent = outcome.descent) {
      say("  Largest force   : {:.3g} eV/Angstrom, after {} force evaluations",
          descent->largestForce, descent->evaluations);
    }
    if (last.cell != outcome.first->cell) {
      const Triangle& cell = last.cell;
      say("  Final box       : {:.10g} x {:.10g} x {:.10g} Angstroms{}", cell[0], cell[1], cell[2],
          cell.tilt == Vec3{}
              ? ""
              : fmt::format(", tilted by {:.10g}, {:.10g}, {:.10g}", cell[3], cell[4], cell[5]));
    }
    const auto trials = std::ranges::find(last.reported, "swap_trials", &Figure::name),
               accepted = std::ranges::find(last.reported, "swap_accepted", &Figure::name);
    if (std::max(trials, accepted) != last.reported.end())
      say("  Swaps accepted  : {} of {} trials", textOf(*accepted), textOf(*trials));
    say("  State checksum  : {:016x}", last.checksum);
  }
  say("  Verdict         : {}", outcome.verdict.word());
  for (const std::string& reason : outcome.verdict.reasons()) say("    - {}", reason);
  if (outcome.failedRank) {
    say("  Failed on       : {}", locations.at(*outcome.failedRank).name());
  } else if (outcome.verdict.failed()) {
    std::vector<std::string> names;
    for (const Location& location : locations) names.push_back(location.name());
    say("  Failed on       : any of {}; --screen tries each by itself", inBrief(names));
  }
  if (!outcome.matchedReference || outcome.verdict.failed()) return;
  say("  Reference       : the checksum is the bundled one for this size");
  if (outcome.last->step != BundledFigures::step)
    say("                    That was at step {}, the only one with a bundled checksum.",
        BundledFigures::step);
}

void Console::printTimers(const Outcome& outcome) {
  const double loop = outcome.timer(Timer::loop).seconds;
  say("\n\nTimings for Rank 0");
  say("        Timer        # Calls    Avg/Call (s)   Total (s)    % Loop\n{:_<67}", "");
  for (int k = 0; k < timerCount; ++k) {
    const TimerSummary& timer = outcome.timers[k];
    if (timer.calls == 0) continue;
    say("{:<16}{:12} {:12.4f} {:13.4f} {:11.2f}", timerLabel(timerKinds[k]), timer.calls,
        timer.seconds / static_cast<double>(timer.calls), timer.seconds,
        outcome.steps() > 0 ? 100 * timer.seconds / loop : 0);
  }
  say("\nTiming Statistics Across {} Ranks:", outcome.ranks);
  say("        Timer        Rank: Min(s)       Rank: Max(s)      Avg(s)    Stdev(s)\n{:_<77}", "");
  for (int k = 0; k < timerCount; ++k) {
    const TimerSummary& timer = outcome.timers[k];
    if (timer.calls == 0) continue;
    say("{:<16}{:6}:{:10.4f}  {:6}:{:10.4f}  {:10.4f}  {:10.4f}", timerLabel(timerKinds[k]),
        timer.leastRank, timer.least, timer.mostRank, timer.most, timer.mean, timer.deviation);
  }
}

Progress::Progress(const Console& console, std::int64_t first, std::int64_t end, double timeStep)
    : enabled_(console.speaks() && isatty(STDERR_FILENO) != 0),
      first_(first),
      end_(end),
      timeStep_(timeStep) {}

void Progress::show(std::int64_t step) {
  if (!enabled_ || step == first_) return;
  const double seconds = std::chrono::duration<double>(Timers::Clock::now() - start_).count();
  if (seconds < nextUpdate_) return;
  nextUpdate_ = seconds + 0.25;
  const double rate = static_cast<double>(step - first_) / seconds;
  const auto left = static_cast<std::int64_t>(static_cast<double>(end_ - step) / rate);
  const std::string line =
      fmt::format("\rstep {} of {}, {}:{:02}:{:02} left, {} ns/day\033[K", step, end_, left / 3600,
                  left / 60 % 60, left % 60, fixed(rate * timeStep_ * 0.0864, 2));
  std::fputs(line.c_str(), stderr);
  visible_ = true;
}

void Progress::clear() {
  if (std::exchange(visible_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace comd
