// LAMMPS's delete_atoms overlap: in the order of their ids, each of its atoms goes if one of some
// others that is still there lies within a cutoff.
#pragma once

#include "parts/computes/coordination.hpp"
#include "parts/crowd.hpp"
#include "parts/edit.hpp"

namespace comd::edits {

class DeleteOverlaps : public PartOf<DeleteOverlaps, Edit> {
 public:
  static constexpr const char* key = "delete_overlaps";

  double cutoff = 0;  // Å
  Selection others;

  Fields parameters() override { return {{"cutoff", &cutoff}, {"others", &others}}; }
  Role role() const override { return {.isIsotropic = true}; }
  void check(const Premises& premises) const override {
    requireVisible(cutoff, atoms & others, premises);
  }

  Turnover act(Meter& meter) override {
    const std::vector<AtomState> mine = crowded(meter, atoms, others);
    const std::vector<AtomState> theirs = crowded(meter, others, atoms);
    Crowd crowd(meter.space, cutoff);
    for (const AtomState& atom : theirs) crowd.add(meter.space.placeOf(atom.position));
    Turnover turnover;
    std::vector<std::uint64_t>& gone = turnover.removed;
    for (const AtomState& atom : mine) {
      const auto isThere = [&](std::size_t k) {
        return theirs[k].id != atom.id && !std::ranges::binary_search(gone, theirs[k].id);
      };
      if (std::ranges::any_of(crowd.near(meter.space.placeOf(atom.position)), isThere))
        gone.push_back(atom.id);
    }
    return turnover;
  }

 private:
  /// Those of `some` that have any of `neighbors` within the cutoff.
  std::vector<AtomState> crowded(Meter& meter, const Selection& some,
                                 const Selection& neighbors) const {
    meter.gauge(some, computes::Coordination::Count{cutoff}, neighbors);
    std::vector<std::uint64_t> ids;
    for (const AtomValues& atom : meter.gauges.values(meter.selecting(some))) {
      if (atom.values[0] > 0) ids.push_back(atom.id);
    }
    return statesOf(meter, Selection::withIds(meter.setup.ranks.gathered<std::uint64_t>(ids)));
  }
};

}  // namespace comd::edits
