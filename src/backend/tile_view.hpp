// Tiles: bricks of cells that one thread, or one block of GPU threads, works on alone. A worker
// loads a tile's atoms and those of the two layers of cells around it into fast memory, its
// scratchpad, row by row. Neighbour lists then hold 16-bit places ("slots") in that scratchpad.
//
// With a half halo, a tile leaves out the atoms of the tiles before it (by z, then y, then x). A
// pair across two tiles is then the earlier one's alone, which must hand the other atom its share.
// Ghosts are always loaded.
#pragma once

#include <cstdint>

#include "backend/cell_grid.hpp"

namespace comd {

/// Where a row of cells starts in the lists of loaded and of own atoms.
struct RowStart {
  std::uint64_t loaded = 0, own = 0;

  COMD_INLINE friend RowStart operator+(const RowStart& a, const RowStart& b) {
    return {a.loaded + b.loaded, a.own + b.own};
  }
};

/// One tile's share of those lists.
struct TileAtoms {
  const std::uint32_t* loaded;    // by slot: the atom's index on this rank
  const std::uint16_t* ownSlots;  // ascending
  std::uint32_t firstOwn;         // the own atoms of all earlier tiles
  int loadedCount, ownCount;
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
  const std::uint32_t* loaded = nullptr;
  const std::uint16_t* ownSlots = nullptr;
  OwnImages images;  // if there are any, the passes must not read the ghosts themselves
  bool halfHalo = false;
  int count = 0;
  int interiorCount = 0;  // the first tiles, which need no ghosts from messages
  int rowsPerTile = 0;
  int mostLoaded = 0, mostCells = 0;  // of any tile, halo included
  std::size_t ownedAtoms = 0;
  float searchRadius = 0;       // Å; allows for float coordinates within a tile
  double typicalNeighbors = 0;  // within that radius

  COMD_INLINE CellBlock loadedCells(int tile) const { return tiles[tile].grown(CellGrid::layers); }

  COMD_INLINE TileAtoms atomsOf(int tile) const {
    const RowStart first = rows[std::size_t(tile) * rowsPerTile];
    const RowStart end = rows[std::size_t(tile + 1) * rowsPerTile];
    return {loaded + first.loaded, ownSlots + first.own, static_cast<std::uint32_t>(first.own),
            static_cast<int>(end.loaded - first.loaded), static_cast<int>(end.own - first.own)};
  }

  /// How many of a row's first `length` cells belong to earlier tiles, and so load only ghosts:
  /// all if the row comes before the tile, the halo's two if it runs through it, and else none.
  COMD_INLINE int cellsLeftOut(int tile, const Int3& row, int length) const {
    if (!halfHalo) return 0;
    const Int3 at = row - tiles[tile].first;
    const Int3 size = tiles[tile].size;
    if (at.z < 0 || (at.z < size.z && at.y < 0)) return length;
    return at.z < size.z && at.y < size.y ? lesser(length, int{CellGrid::layers}) : 0;
  }

  /// The atoms that those cells give it.
  COMD_INLINE std::uint32_t loadedInRow(int tile, const Int3& row, int length) const {
    const std::uint32_t cell = grid.all().index(row);
    return ownedStarts[cell + length] - ownedStarts[cell + cellsLeftOut(tile, row, length)] +
           ghostStarts[cell + length] - ghostStarts[cell];
  }

  /// The first slot of a cell, numbered within `loadedCells(tile)`; one past the last cell is
  /// valid.
  COMD_INLINE std::uint16_t firstSlot(int tile, std::uint32_t cell) const {
    const CellBlock block = loadedCells(tile);
    const int along = static_cast<int>(cell % block.size.x);
    const RowStart* tileRows = rows + std::size_t(tile) * rowsPerTile;
    const auto rowSlot = tileRows[cell / block.size.x].loaded - tileRows[0].loaded;
    return static_cast<std::uint16_t>(
        along == 0 ? rowSlot : rowSlot + loadedInRow(tile, block.cell(cell - along), along));
  }

  /// Float coordinates for the list search are taken from this corner.
  COMD_INLINE Vec3 origin(int tile) const {
    const Int3 cell = tiles[tile].first - grid.owned.first;
    return grid.region.low +
           Vec3{cell.x * grid.width.x, cell.y * grid.width.y, cell.z * grid.width.z};
  }
};

}  // namespace comd
