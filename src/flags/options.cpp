#include "flags/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <span>

#include "flags/flags.hpp"
#include "formats/settings.hpp"
#include "methods/catalog/catalog.hpp"
#include "physics/potential.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

using Names = std::initializer_list<const char*>;

std::string labelOf(std::string_view name) {
  for (const Flag& flag : allFlags()) {
    if (flag.name == name) return flag.label();
  }
  throw std::logic_error(fmt::format("there is no flag --{}", name));
}

/// The labels of those of `names` that were typed.
std::vector<std::string> typedAmong(const Options& options, Names names) {
  std::vector<std::string> labels;
  for (const char* name : names) {
    if (options.given.contains(name)) labels.push_back(labelOf(name));
  }
  return labels;
}

void refuseCombination(const Options& options, const char* name, Names others, const char* reason) {
  const auto clashes = typedAmong(options, others);
  if (options.given.contains(name) && !clashes.empty()) {
    throw InputError("{} cannot be combined with {}: {}", labelOf(name), fmt::join(clashes, ", "),
                     reason);
  }
}

void refuseUnless(bool present, const char* needed, const Options& options, Names dependants) {
  const auto typed = typedAmong(options, dependants);
  if (!present && !typed.empty()) throw InputError("{} needs {}", typed.front(), needed);
}

void refuseForDataFile(const Options& options) {
  if (options.dumpEvery > 0)
    throw InputError(
        "--dump-every cannot be combined with lammps-data: such a file holds one frame");
  const DumpColumns columns = options.dumpColumns.value_or(DumpColumns{});
  if (columns.forces || columns.energies || columns.stresses)
    throw InputError("--dump-columns: a lammps-data file has no forces, energies or stresses");
}

void refuseContradictions(const Options& options) {
  refuseCombination(options, "restart",
                    {"nx", "ny", "nz", "lat", "delta", "lattice", "composition", "vacuum",
                     "structure", "replicate", "velocity-unit"},
                    "the checkpoint holds the initial state");
  refuseCombination(options, "pair", {"doeam"}, "each chooses the potential");
  refuseCombination(options, "structure", {"nx", "ny", "nz", "lat", "lattice", "composition"},
                    "the file gives the box and the atoms");
  refuseCombination(options, "screen",
                    {"xproc", "yproc", "zproc", "thermo", "dump", "checkpoint", "plan"},
                    "every rank runs the whole job by itself");
  refuseCombination(options, "screen", {"max-time"}, "--duration sets its length");
  refuseUnless(options.screen, "--screen", options,
               {"duration", "slow-below", "screen-timeout", "drain-list"});
  refuseUnless(!options.structure.empty(), "--structure", options, {"replicate", "velocity-unit"});
  refuseUnless(!options.dump.empty(), "--dump", options,
               {"dump-every", "dump-format", "dump-columns"});
  if (options.formatOfDump() == DumpFormat::lammpsData) refuseForDataFile(options);
  refuseUnless(!options.checkpoint.empty(), "--checkpoint", options, {"checkpoint-every"});
  const bool holdsTemperature =
      options.method && methodCatalog().at(*options.method).holdsTemperature;
  const bool thermostatInherited =
      (options.handover || !options.restart.empty()) && !options.given.contains("thermostat");
  refuseUnless(holdsTemperature || thermostatInherited || options.pressure || options.minimize,
               "--thermostat langevin or csvr", options, {"damping", "target-temp"});

  constexpr int mostRanks = std::numeric_limits<int>::max();
  if (options.grid && product<double>(*options.grid) > mostRanks) {
    throw InputError("-i {} -j {} -k {} asks for more than MPI's limit of {} ranks",
                     options.grid->x, options.grid->y, options.grid->z, mostRanks);
  }
}

void addNotes(Options& options, const TypedValues& typed) {
  const auto eamOnly =
      typedAmong(options, {"potDir", "potName", "potType", "elements", "convention"});
  // On a restart it is the checkpoint that says which potential runs.
  if (!options.eam && options.restart.empty() && !eamOnly.empty()) {
    options.notes.push_back(
        fmt::format("Warning: {} is running; add -e for EAM and for {} to take effect.",
                    pairPotentials().at(options.pair.value_or(Settings{}.pair)).name,
                    fmt::join(eamOnly, ", ")));
  }
  auto idle = typedAmong(options, {"hilbert", "usePairlist", "ljInterpolation", "spline"});
  if (typed.contains("method") && typed.at("method").back() != "cpu_nl") {
    idle.insert(idle.begin(), labelOf("method"));
  }
  if (!idle.empty()) {
    options.notes.push_back(
        fmt::format("Note: flags that pick CoMD-CUDA's kernels have no effect here: {}.",
                    fmt::join(idle, ", ")));
  }
}

}  // namespace

Options applyFlags(Options options, const TypedValues& typed) {
  for (const Flag& flag : allFlags()) {
    if (!typed.contains(flag.name)) continue;
    options.given.insert(flag.name);
    const std::span values(typed.at(flag.name));
    for (const std::string& value : flag.repeats ? values : values.last(1))
      flag.apply(options, FlagValue(flag.label(), value));
  }
  refuseContradictions(options);
  addNotes(options, typed);
  return options;
}

}  // namespace comd
