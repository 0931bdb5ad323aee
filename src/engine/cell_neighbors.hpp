// An atom's neighbours for a gauge, from the link cells. The passes' lists are each back end's own,
// and may hold a pair only once.
#pragma once

#include "engine/part_machines.hpp"

namespace comd {

/// What is the same for all atoms.
struct Neighborhood {
  CellSearch search;
  const Entry* filter;
  bool isAlloy;  // else the ghosts have no species
  std::uint64_t* histogram;

  /// Whether the filter selects an atom or a ghost.
  COMD_INLINE bool passes(const AtomView& atoms, std::size_t j, const Space& space) const {
    return filter->selects(atoms.groupsOf(j), space, [&] {
      return Candidate{0, isAlloy ? atoms.species[j] : 0U, atoms.groupsOf(j),
                       space.placeOf(atoms.position[j])};
    });
  }
};

class CellNeighbors {
 public:
  COMD_INLINE CellNeighbors(const Atom& atom, const Neighborhood& shared)
      : atom_(atom), shared_(shared) {}

  /// Calls `visit(j, separation)` for all atoms and ghosts nearer than the radius.
  template <class Visitor>
  COMD_INLINE void forEach(double radius, const Visitor& visit) const {
    const auto& [cells, ownedStarts, ghostStarts, ghostOrder] = shared_.search;
    std::uint32_t own = 0;
    for (std::uint32_t end = cells.count(); end - own > 1;) {
      const std::uint32_t middle = own + (end - own) / 2;
      (ownedStarts[middle] <= atom_.index ? own : end) = middle;
    }
    const auto look = [&](std::uint32_t j) {
      const Vec3 separation = atom_.columns.position[j] - atom_.position;
      if (dot(separation, separation) < radius * radius && j != atom_.index) visit(j, separation);
    };
    constexpr int layers = CellGrid::layers, span = 2 * layers + 1;
    for (int row = 0; row < span * span; ++row) {
      const Int3 step{-layers, row % span - layers, row / span - layers};
      const std::uint32_t first = cells.index(cells.cell(own) + step);
      for (std::uint32_t j = ownedStarts[first]; j < ownedStarts[first + span]; ++j) look(j);
      for (std::uint32_t k = ghostStarts[first]; k < ghostStarts[first + span]; ++k)
        look(ghostOrder[k]);
    }
  }

  COMD_INLINE bool passesFilter(std::uint32_t j) const {
    return shared_.passes(atom_.columns, j, *atom_.space);
  }

  // What a gauge calls: see parts/gauges.hpp.

  template <class Visitor>
  COMD_INLINE void within(double radius, const Visitor& visit) const {
    forEach(radius, [&](std::uint32_t j, const Vec3& separation) {
      if (passesFilter(j)) visit(separation);
    });
  }
  COMD_INLINE void count(int bin) const { AtomicSum::add(shared_.histogram[bin], 1); }

 private:
  const Atom& atom_;
  const Neighborhood& shared_;
};

}  // namespace comd
