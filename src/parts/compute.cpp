#include "parts/compute.hpp"

#include "parts/computes/named.hpp"

namespace comd {

/// In pieces of 32 bits, whose carries cannot be lost.
std::vector<WideSum> sumOverRanks(std::vector<WideSum> sums, const Communicator& ranks) {
  using Pieces = std::array<std::uint32_t, 4>;
  std::vector<std::uint64_t> pieces;
  for (const WideSum& sum : sums)
    std::ranges::copy(bitCast<Pieces>(sum), std::back_inserter(pieces));
  ranks.sumInPlace(pieces);
  auto piece = pieces.begin();
  for (WideSum& sum : sums) {
    Pieces whole{};
    std::uint64_t carry = 0;
    for (std::uint32_t& one : whole) {
      carry = (carry >> 32) + *piece++;
      one = static_cast<std::uint32_t>(carry);
    }
    sum = bitCast<WideSum>(whole);
  }
  return sums;
}

Summary Meter::summarize(const Selection& atoms, int column) {
  const Summary summary = gauges.summarize(selecting(atoms), column);
  if (summary.outOfRange > 0)
    throw PartFailed("a value that is added up over the atoms is not a finite number in range");
  return summary;
}

std::uint64_t Meter::idLimit() {
  tabulate({}, ReadId{});
  return static_cast<std::uint64_t>(gauges.summarize(selecting({}), 0).most) + 1;
}

const Compute& sourceOf(const OwnedPart& source, Compute::Others others) {
  const Part* part = source.get();
  if (const auto* named = dynamic_cast<const computes::Named*>(part)) {
    const auto found =
        std::ranges::find(others, named->of, [](const OwnedPart& other) { return other->name; });
    if (found == others.end())
      throw InputError("it needs a measurement '{}' that was added before it", named->of);
    part = found->get();
  }
  const auto* compute = dynamic_cast<const Compute*>(part);
  if (compute == nullptr)
    throw InputError("{} is no measurement", part != nullptr ? part->label() : "nothing");
  return *compute;
}

void requireVisible(double radius, const Selection& neighbors, const Premises& premises) {
  if (!(radius > 0 && radius <= premises.cutoff)) {
    throw InputError("its cutoff must be above 0 and at most the potential's, {:.6g} Angstroms",
                     premises.cutoff);
  }
  if (neighbors.has(Term::Kind::ids) || neighbors.has(Term::Kind::chance))
    throw InputError("neighbours cannot be told by their ids: make a group of them first");
}

}  // namespace comd
