#include "cli/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "setup/contradictions.hpp"

namespace comd {
namespace {

std::string defaultBackend(const std::string& programName) {
  if (programName.starts_with("CoMD-cuda")) return "cuda";
  for (const char* name : {"CoMD-serial", "CoMD-mpi", "CoMD-openmp"}) {
    if (programName.starts_with(name)) return "openmp";
  }
  return "auto";
}

void addNotes(Options& options) {
  if (const auto note = noteOnIdleEamFlags(options)) options.notes.push_back(*note);
  Names idle =
      givenAmong(options, {"method", "hilbert", "usePairlist", "ljInterpolation", "spline"});
  if (options.given.contains("method") && options.given["method"].back() == "cpu_nl")
    idle.erase(idle.begin());
  if (idle.empty()) return;
  options.notes.push_back(fmt::format(
      "Note: flags that pick CoMD-CUDA's kernels have no effect here: {}.", fmt::join(idle, ", ")));
}

}  // namespace

Options optionsFrom(const std::string& programName, const FlagValues& typed) {
  Options options{readFlags(typed), programName};
  if (!options.backend) options.backend = defaultBackend(programName);
  refuseCombination(options, "screen",
                    {"xproc", "yproc", "zproc", "thermo", "dump", "checkpoint", "plan"},
                    "every rank or team runs the whole job by itself");
  refuseCombination(options, "screen", {"max-time"}, "--duration sets its length");
  refuseUnless(options.screen, "--screen", options,
               {"screen-team", "duration", "slow-below", "screen-timeout", "drain-list"});
  refuseContradictions(options);
  addNotes(options);
  return options;
}

}  // namespace comd
