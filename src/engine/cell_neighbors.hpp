// An atom's neighbours for a gauge or a trial, from the link cells. The passes' lists are each back
// end's own, and may hold a pair only once.
#pragma once

#include "engine/part_machines.hpp"

namespace comd {

/// The cell that holds a place, by the places at which the cells start.
COMD_INLINE std::uint32_t cellAt(std::size_t place, const std::uint32_t* starts,
                                 std::uint32_t cells) {
  std::uint32_t cell = 0;
  for (std::uint32_t end = cells; end - cell > 1;) {
    const std::uint32_t middle = cell + (end - cell) / 2;
    (starts[middle] <= place ? cell : end) = middle;
  }
  return cell;
}

COMD_INLINE std::uint32_t cellOfOwn(const CellSearch& search, std::size_t i) {
  return cellAt(i, search.ownedStarts, search.cells.count());
}

/// Calls `look(first, end, atomAt)` for the own atoms in each row of the cells around one, which
/// may be a ghost's, and if asked for the ghosts there too. They are `atomAt(k)` for k in that
/// range. Several `lanes` may share the rows.
template <class Look>
COMD_INLINE void forEachRowAround(const CellSearch& search, std::uint32_t cell, bool withGhosts,
                                  const Look& look, int lane = 0, int lanes = 1) {
  constexpr int layers = CellGrid::layers, span = 2 * layers + 1;
  const auto& [cells, ownedStarts, ghostStarts, ghostOrder] = search;
  const Int3 centre = cells.cell(cell);
  const int low = greater(centre.x - layers, 0), high = lesser(centre.x + layers + 1, cells.size.x);
  for (int row = lane; row < span * span; row += lanes) {
    const Int3 start{low, centre.y + row % span - layers, centre.z + row / span - layers};
    if (!cells.holds(start)) continue;
    const std::uint32_t first = cells.index(start), last = first + (high - low);
    look(ownedStarts[first], ownedStarts[last], [](std::size_t k) { return k; });
    if (!withGhosts) continue;
    look(ghostStarts[first], ghostStarts[last],
         [order = ghostOrder](std::size_t k) { return order[k]; });
  }
}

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
    const CellSearch& search = shared_.search;
    const auto look = [&](std::uint32_t first, std::uint32_t end, const auto& atomAt) {
      for (std::uint32_t k = first; k < end; ++k) {
        const std::uint32_t j = atomAt(k);
        const Vec3 separation = atom_.columns.position[j] - atom_.position;
        if (dot(separation, separation) < radius * radius && j != atom_.index) visit(j, separation);
      }
    };
    forEachRowAround(search, cellOfOwn(search, atom_.index), true, look);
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
