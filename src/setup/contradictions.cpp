#include "setup/contradictions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "methods/catalog/catalog.hpp"
#include "physics/potential.hpp"
#include "settings/flags.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

template <class Catalog>
void requireIn(const Catalog& catalog, const char* flag, const std::optional<std::string>& key) {
  std::vector<std::string_view> keys;
  for (const auto& entry : catalog) keys.push_back(entry.first);
  if (key) Value(*key).of(flag).oneOf(keys);
}

void refuseForDataFile(const Settings& settings) {
  if (settings.dumpEvery > 0)
    throw InputError(
        "--dump-every cannot be combined with lammps-data: such a file holds one frame");
  const DumpColumns columns = settings.dumpColumns.value_or(DumpColumns{});
  if (columns.forces || columns.energies || columns.stresses)
    throw InputError("--dump-columns: a lammps-data file has no forces, energies or stresses");
}

}  // namespace

Names givenAmong(const Config& config, FlagNames names) {
  Names labels;
  for (const char* name : names) {
    if (config.given.contains(name)) labels.push_back(flagNamed(name).label());
  }
  return labels;
}

void refuseCombination(const Config& config, const char* name, FlagNames others,
                       const char* reason) {
  if (!config.given.contains(name) || givenAmong(config, others).empty()) return;
  throw InputError("{} cannot be combined with {}: {}", flagNamed(name).label(),
                   fmt::join(givenAmong(config, others), ", "), reason);
}

void refuseUnless(bool present, const char* needed, const Config& config, FlagNames dependants) {
  if (present || givenAmong(config, dependants).empty()) return;
  throw InputError("{} needs {}", givenAmong(config, dependants).front(), needed);
}

void refuseContradictions(const Config& config, const Settings& before) {
  requireIn(pairPotentials(), "--pair", config.pair);
  requireIn(methodCatalog(), "--thermostat", config.thermostat);
  refuseCombination(config, "restart",
                    {"nx", "ny", "nz", "lat", "delta", "lattice", "composition", "vacuum",
                     "structure", "replicate", "velocity-unit"},
                    "the checkpoint holds the initial state");
  refuseCombination(config, "pair", {"doeam", "pair-terms", "zbl"}, "each chooses the potential");
  refuseUnless(config.eam || !config.restart.empty(), "-e", config, {"meam-elements"});
  if (config.pairTerms)  // which would otherwise run alone
    refuseUnless(config.eam || !config.restart.empty(), "-e", config,
                 {"potDir", "potName", "potType"});
  refuseCombination(config, "structure", {"nx", "ny", "nz", "lat", "lattice", "composition"},
                    "the file gives the box and the atoms");
  refuseUnless(!config.structure.empty(), "--structure", config, {"replicate", "velocity-unit"});

  const Settings settings = withGiven(before, config);
  refuseUnless(config.dump || !before.dump.empty(), "--dump", config,
               {"dump-every", "dump-format", "dump-columns"});
  refuseUnless(config.checkpoint || !before.checkpoint.empty(), "--checkpoint", config,
               {"checkpoint-every"});
  if (!settings.dump.empty() && settings.formatOfDump() == DumpFormat::lammpsData)
    refuseForDataFile(settings);
  if (const auto& grid = settings.grid; grid && product<double>(*grid) > INT32_MAX) {
    throw InputError("-i {} -j {} -k {} asks for more than MPI's limit of {} ranks", grid->x,
                     grid->y, grid->z, INT32_MAX);
  }
}

std::optional<std::string> noteOnIdleEamFlags(const Config& config) {
  const Names idle = givenAmong(config, {"potDir", "potName", "potType", "elements", "convention"});
  // On a restart it is the checkpoint that says which potential runs.
  if (config.eam || config.pairTerms || !config.restart.empty() || idle.empty()) return {};
  return fmt::format("Warning: {} is running; add -e for EAM and for {} to take effect.",
                     pairPotentials().at(config.pair.value_or(Settings{}.pair)).name,
                     fmt::join(idle, ", "));
}

}  // namespace comd
