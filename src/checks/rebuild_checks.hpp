// Checks on a rebuild of the lists. A pair that a list lacks matters only in the few steps in which
// it comes within the cutoff, and a migrant is one atom in thousands, so a sample would miss both.
#pragma once

#include "checks/tallies.hpp"
#include "domain/atom_store.hpp"

namespace comd {

/// Of the builds so far, counted from 1: the first two, and then a few in a hundred.
inline bool isCheckedBuild(std::uint64_t build) {
  return build <= 2 || build == 8 || build % 32 == 0;
}

/// Of the atoms of all ranks. Migration and sorting must leave it as it is.
template <Backend B>
std::uint64_t stateChecksum(B& backend, const AtomStore& store, const Box& box,
                            const Communicator& ranks) {
  using Sum = Total<std::uint64_t>;
  const AtomView atoms = store.view();
  const ColumnSet columns = store.columns();
  const auto add = [=] COMD_SHARED(std::size_t i, Sum & sum) {
    const AtomState atom = wrapped(atoms.state(i), box);
    sum.value += stateHash(atom) + columnsHash(atom, columns);
  };
  return ranks.merged(reduce<Sum>(backend, store.owned(), add)).value;
}

/// What a plain search finds around a tile's first and last own atom. The first lists all of its
/// neighbours in the scratchpad, and the last only those of the halo, unless lists are full.
struct NeighborCount {
  std::array<std::uint64_t, 2> ids{};
  std::array<int, 2> neighbors{};
  bool occupied = false;

  COMD_INLINE void merge(const NeighborCount& other) {
    for (int end = 0; end < 2; ++end) {
      ids[end] |= other.ids[end];
      neighbors[end] += other.neighbors[end];
    }
    occupied |= other.occupied;
  }
};

/// Holds a few new lists to a search of their tiles' whole scratchpads. `draw` chooses the tiles.
template <Backend B>
FaultReport checkLists(B& backend, PairEngine& engine, const TileView& tiles, const AtomView& atoms,
                       double radius, std::uint64_t draw, bool areFull = false) {
  constexpr int wanted = 2, mostTries = 8;
  FaultReport report;
  for (int tries = 0, checked = 0; tries < std::min(mostTries, tiles.count) && checked < wanted;
       ++tries) {
    const auto tile = static_cast<int>(extendHash(draw, tries) % tiles.count);
    const auto count = [=] COMD_SHARED(std::size_t slot, NeighborCount & found) {
      const TileAtoms ofTile = tiles.atomsOf(tile);
      if (ofTile.ownCount == 0 || slot >= std::size_t(ofTile.loadedCount)) return;
      found.occupied = true;
      const Vec3 position = atoms.position[ofTile.loaded[slot]];
      const bool isOwn = tiles.tiles[tile].holds(tiles.grid.cellOf(position));
      for (int end = 0; end < 2; ++end) {
        const std::size_t ownSlot = ofTile.ownSlots[end * (ofTile.ownCount - 1)];
        const Vec3 separation = position - atoms.position[ofTile.loaded[ownSlot]];
        found.ids[end] = atoms.id[ofTile.loaded[ownSlot]];
        if (dot(separation, separation) <= radius * radius && slot != ownSlot &&
            (areFull || !isOwn || slot > ownSlot))
          found.neighbors[end] += 1;
      }
    };
    const NeighborCount found = reduce<NeighborCount>(backend, tiles.mostLoaded, count);
    if (!found.occupied) continue;
    checked += 1;
    const std::array<int, 2> lengths = engine.endListLengths(tiles, tile);
    for (int end = 0; end < 2; ++end) {
      if (lengths[end] < found.neighbors[end])
        report.merge(FaultReport(Fault::listIncomplete, found.ids[end]));
    }
  }
  return report;
}

}  // namespace comd
