#include "checks/tallies.hpp"

#include <fmt/core.h>

#include "physics/integrator.hpp"

namespace comd {
namespace {

std::string describe(const FaultReport& report) {
  const std::uint64_t atom = report.atom();
  switch (report.fault()) {
    case Fault::crowded:
      return "the atoms are too crowded for the neighbour lists: they have collapsed, or they form "
             "a large clump in a vast empty box";
    case Fault::densityMissing:
      return fmt::format("the density pass did not run on atom {}", atom);
    case Fault::outOfRange:
      return fmt::format("a sum of atom {} is out of range: another atom is too close to it", atom);
    case Fault::forceMissing:
      return fmt::format(
          "the force pass did not run on atom {} or miscounted its pairs, or its force changed "
          "since",
          atom);
    case Fault::notFinite:
      return fmt::format("the velocity or energy of atom {} is not a finite number in range", atom);
    default:
      return fmt::format(
          "atom {} would jump more than {} Angstrom in one step: use a smaller time step (-D)",
          atom, Integrator::longestMove);
  }
}

}  // namespace

CheckFailure::CheckFailure(std::int64_t step, const std::string& reason, FaultReport report)
    : std::runtime_error(fmt::format("step {}: {}", step, reason)), report(report) {}

void requireSound(const StepTally& tally, std::int64_t step, std::uint64_t atomCount) {
  if (tally.atoms != atomCount) {
    throw CheckFailure(step,
                       fmt::format("{} atoms were integrated, not {}", tally.atoms, atomCount));
  }
  if (tally.fault.fault() != Fault::none)
    throw CheckFailure(step, describe(tally.fault), tally.fault);
  if (tally.force != Triple<std::uint64_t>{}) {
    throw CheckFailure(step, "the total force is not zero: the two sides of some pair disagree");
  }
}

}  // namespace comd
