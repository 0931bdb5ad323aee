// The text of --help. cmake/man_page.cmake turns it into the man page, and takes each unindented
// line that ends in a colon for a heading.
#include <fmt/core.h>

#include "cli/command_line.hpp"
#include "settings/flags.hpp"

namespace comd {
namespace {

constexpr std::string_view introduction = R"(Usage:
  [mpirun] {0} [flags]

Description:
  Molecular dynamics of metals with EAM, ADP, MEAM and pair potentials, on CPUs
  and GPUs. Takes the flags of CoMD and CoMD-CUDA. Lengths are in angstroms and
  times in femtoseconds. Defaults are in brackets.
)";

constexpr std::string_view conclusion = R"(
Examples:
  32,000 copper atoms for 100 steps:
    {0} -e -x 20 -y 20 -z 20
  The same on four ranks, with a report:
    mpirun -np 4 {0} -e -i 2 -j 2 --json run.json
  Heat a slab and save it, then carry on:
    {0} -e -x 8 -y 8 -z 8 --vacuum 20 -T 2000 --thermostat langevin \
      --dump slab.xyz --dump-every 50 --checkpoint slab.checkpoint
    {0} --restart slab.checkpoint -N 200
  Try every GPU of an allocation for ten minutes:
    srun --ntasks-per-node 4 --gpus-per-node 4 {0} -e -x 100 -y 100 -z 100 \
      --screen --duration 600 --drain-list bad-hosts
  Try the network between them too:
    srun --ntasks-per-node 4 --gpus-per-node 4 {0} -e -x 100 -y 100 -z 100 \
      --screen --screen-team 2 --duration 600 --json screen.json
  See what a large job would need:
    {0} -e -x 1000 -y 1000 -z 1000 -i 8 -j 8 -k 8 --plan

Environment:
  OMP_NUM_THREADS   threads per rank [a node's cores, shared among its ranks]

Exit status:
  0   the verdict is PASS or WARN
  1   the verdict is FAIL, or WARN with --strict
  2   the input was refused
  3   a device, MPI or other run-time error, or output that could not be written)";

std::string helpLine(const Flag& flag) {
  const std::string letter = flag.letter != 0 ? fmt::format("-{},", flag.letter) : "";
  const std::string longForm = fmt::format("--{} {}", flag.name, flag.valueName);
  return fmt::format("  {:3} {:27} {}\n", letter, longForm, flag.help);
}

}  // namespace

std::string usage(const std::string& programName) {
  std::string text = fmt::format(introduction, programName);
  std::string_view heading;
  for (const Flag& flag : allFlags()) {
    if (std::exchange(heading, flag.heading) != flag.heading)
      text += fmt::format("\n{}:\n", heading);
    text += helpLine(flag);
  }
  return text + fmt::format(conclusion, programName);
}

}  // namespace comd
