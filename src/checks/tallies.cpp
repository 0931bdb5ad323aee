#include "checks/tallies.hpp"

#include <fmt/core.h>

namespace comd {
namespace {

std::string describe(Fault fault) {
  switch (fault) {
    case Fault::escaped:
      return "an atom has flown so far along an open axis that its position would lose digits";
    case Fault::stressMissing:
      return "the stress pass did not run on {atom} or miscounted its pairs, or its stress changed "
             "since";
    case Fault::crowded:
      return "the atoms are too crowded for the neighbour lists: they have collapsed";
    case Fault::changedInRebuild:
      return "an atom was changed as the atoms migrated or were sorted";
    case Fault::listIncomplete:
      return "the neighbour list of {atom} lacks atoms that lie within the cutoff plus the skin";
    case Fault::passMissing:
      return "the density pass did not run on {atom}";
    case Fault::outOfRange:
      return "a sum of {atom} is out of range: another atom is too close to it, where the "
             "potential's table or formula is too steep";
    case Fault::forceMissing:
      return "the force pass did not run on {atom} or miscounted its pairs, or its force changed "
             "since";
    case Fault::beyondFix:
      return "a fix cannot act on {atom}";
    case Fault::notFinite:
      return "the velocity or energy of {atom} is not a finite number in range";
    default:
      return fmt::format(
          "{{atom}} would jump more than {} Angstrom in one step: use a smaller time step (-D)",
          longestMove);
  }
}

}  // namespace

void requireNoFault(const FaultReport& report, std::int64_t step) {
  if (report.fault() == Fault::none) return;
  const bool hasAtom = report.atom() != FaultReport::noAtom;
  throw CheckFailure(step, describe(report.fault()),
                     hasAtom ? std::optional(report.atom()) : std::nullopt, report.fault());
}

void requireSound(const StepTally& tally, std::int64_t step, std::uint64_t atomCount) {
  if (tally.isSound(atomCount)) return;
  if (tally.atoms != atomCount) {
    throw CheckFailure(step,
                       fmt::format("{} atoms were integrated, not {}", tally.atoms, atomCount));
  }
  requireNoFault(tally.fault, step);
  throw CheckFailure(step, "the total force is not zero: the two sides of some pair disagree");
}

}  // namespace comd
