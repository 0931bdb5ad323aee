// Sorting atoms by link cell, so that neighbours in space are neighbours in memory.
#pragma once

#include "backend/cell_grid.hpp"
#include "domain/atom_store.hpp"

namespace comd {

/// A counting sort. `keyOf(i)` is an item's cell, or `cells` to leave it out; `move(i, place)` puts
/// it in its place. Afterwards cell c holds the places from starts[c] up to starts[c + 1].
template <Backend B, class Key, class Move>
void sortByCell(B& backend, std::size_t count, std::uint32_t cells, Buffer<std::uint32_t>& starts,
                const Key& keyOf, const Move& move) {
  // Each cursor ends at its cell's end, which is the next cell's start.
  std::uint32_t* cursors = starts.zeroed(std::size_t{cells} + 1) + 1;
  backend.forEach(count, [=] COMD_SHARED(std::size_t i) {
    const std::uint32_t key = keyOf(i);
    if (key < cells) B::atomicIncrement(cursors + key);
  });
  backend.exclusiveScan(cursors, cells);
  backend.forEach(count, [=] COMD_SHARED(std::size_t i) {
    const std::uint32_t key = keyOf(i);
    if (key < cells) move(i, B::atomicIncrement(cursors + key));
  });
}

/// Wraps the atoms into the box and sorts them by cell, dropping the `leavers` that lie outside
/// the grid's region. The order within a cell may differ from run to run; no result depends on it.
template <Backend B>
void sortAtoms(B& backend, AtomStore& store, const Box& box, const CellGrid& grid,
               std::size_t leavers, Buffer<std::uint32_t>& starts) {
  const AtomView atoms = store.view();
  const AtomView target = store.sortTarget();
  const std::uint32_t cells = grid.all().count();
  const auto cellOf = [=] COMD_SHARED(std::size_t i) {
    const Vec3 position = box.wrap(atoms.position[i]);
    return grid.region.contains(position) ? grid.indexOf(position) : cells;
  };
  const auto move = [=] COMD_SHARED(std::size_t i, std::uint32_t place) {
    const AtomState atom = wrapped(atoms.state(i), box);
    target.setState(place, atom);
    target.listedAt.set(place, coarsePlace(atom.position));
  };
  sortByCell(backend, store.owned(), cells, starts, cellOf, move);
  store.adoptSortTarget(store.owned() - leavers);
}

}  // namespace comd
