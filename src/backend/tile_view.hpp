// Tiles: bricks of cells that one thread, or one block of GPU threads, works on alone. A worker
// copies ("stages") a tile's atoms and those of the two layers of cells around it into fast memory,
// row by row. Neighbour lists then hold 16-bit places ("slots") in that stage.
#pragma once

#include <cstdint>

#include "backend/cell_grid.hpp"

namespace comd {

/// Where a row of cells starts in the lists of staged and of own atoms.
struct RowStart {
  std::uint64_t staged = 0, own = 0;

  COMD_INLINE friend RowStart operator+(const RowStart& a, const RowStart& b) {
    return {a.staged + b.staged, a.own + b.own};
  }
};

/// One tile's share of those lists.
struct TileAtoms {
  const std::uint32_t* staged;    // by slot: the atom's index on this rank
  const std::uint16_t* ownSlots;  // ascending
  std::uint32_t firstOwn;         // the own atoms of all earlier tiles
  int stagedCount, ownCount;
};

/// The own atom that a ghost, or an atom that is sent, is a copy of.
struct GhostSource {
  std::uint32_t atom, link;
};

/// On a rank that has no peers, every ghost is a periodic image of one of its own atoms.
struct OwnImages {
  const GhostSource* sources = nullptr;  // by ghost
  const Vec3* shifts = nullptr;          // by link
};

struct TileView {
  /// Slots are 16-bit, and an engine may spread them over twice the range.
  static constexpr int mostSites = 32'760;
  static_assert(2 * mostSites <= UINT16_MAX);

  CellGrid grid;
  const std::uint32_t* ownedStarts = nullptr;  // by cell
  const std::uint32_t* ghostStarts = nullptr;
  const CellBlock* tiles = nullptr;
  const RowStart* rows = nullptr;  // rowsPerTile for each tile
  const std::uint32_t* staged = nullptr;
  const std::uint16_t* ownSlots = nullptr;
  OwnImages images;  // if there are any, the passes must not read the ghosts themselves
  int count = 0;
  int interiorCount = 0;  // the first tiles, which need no ghosts from messages
  int rowsPerTile = 0;
  int mostStaged = 0, mostCells = 0;  // of any tile, halo included
  std::size_t ownedAtoms = 0;
  float searchRadius = 0;       // Å; allows for float coordinates within a tile
  double typicalNeighbors = 0;  // within that radius

  COMD_INLINE CellBlock stagedCells(int tile) const { return tiles[tile].grown(CellGrid::layers); }

  COMD_INLINE TileAtoms atomsOf(int tile) const {
    const RowStart first = rows[std::size_t(tile) * rowsPerTile];
    const RowStart end = rows[std::size_t(tile + 1) * rowsPerTile];
    return {staged + first.staged, ownSlots + first.own, static_cast<std::uint32_t>(first.own),
            static_cast<int>(end.staged - first.staged), static_cast<int>(end.own - first.own)};
  }

  /// Own atoms and ghosts in `length` cells along x.
  COMD_INLINE std::uint32_t atomsInRun(const Int3& first, int length) const {
    const std::uint32_t cell = grid.all().index(first);
    return ownedStarts[cell + length] - ownedStarts[cell] + ghostStarts[cell + length] -
           ghostStarts[cell];
  }

  /// The first slot of a cell, numbered within `stagedCells(tile)`; one past the last cell is
  /// valid.
  COMD_INLINE std::uint16_t firstSlot(int tile, std::uint32_t cell) const {
    const CellBlock block = stagedCells(tile);
    const int along = static_cast<int>(cell % block.size.x);
    const RowStart* tileRows = rows + std::size_t(tile) * rowsPerTile;
    const auto rowSlot = tileRows[cell / block.size.x].staged - tileRows[0].staged;
    return static_cast<std::uint16_t>(
        along == 0 ? rowSlot : rowSlot + atomsInRun(block.cell(cell - along), along));
  }

  /// Float coordinates for the list search are taken from this corner.
  COMD_INLINE Vec3 origin(int tile) const {
    const Int3 cell = tiles[tile].first - grid.owned.first;
    return grid.region.low +
           Vec3{cell.x * grid.width.x, cell.y * grid.width.y, cell.z * grid.width.z};
  }
};

}  // namespace comd
