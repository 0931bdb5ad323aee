// Lists, for each tile, the atoms to load and which of them are its own.
//
// A tile is a brick of link cells, and is loaded with the two layers of cells around it. Seen along
// z, with the cells that it owns as #:
//
//       . . . . . . .     Atoms are sorted by cell, x first, so a row of cells is one run of the
//       . . . . . . .     own atoms, with at most a run of ghosts at each end. The rows are put end
//       . . # # # . .     to end in `loaded`, and an atom's place there is its slot:
//       . . # # # . .
//       . . . . . . .       loaded     row 0 | row 1 | row 2: . . # # # . . | row 3 | ...
//       . . . . . . .       ownSlots                              ^ ^ ^
//
// Plainly:
//
//   for each tile
//     for each cell of the tile and the layers around it, x first
//       for each atom in the cell, unless a half halo leaves it out
//         if the tile owns the cell: ownSlots.append(the next slot)
//         loaded.append(atom)
//
// To do all rows at once, `countRows` counts their atoms and a scan turns the counts into starts.
// `listAtoms` then fills each row on its own.
#pragma once

#include <numbers>

#include "domain/cell_sort.hpp"
#include "domain/tiling.hpp"

namespace comd {

/// One row of cells of one tile, halo included.
struct TileRow {
  int tile;
  Int3 first;
  int length = 0;
  bool hasOwnAtoms = false;  // in all but its first and last two cells

  COMD_INLINE TileRow(const TileView& view, std::size_t item)
      : tile(static_cast<int>(item / view.rowsPerTile)) {
    const auto row = static_cast<int>(item % view.rowsPerTile);
    if (tile == view.count) return;
    const CellBlock block = view.loadedCells(tile);
    if (row >= block.size.y * block.size.z) return;
    const int y = row % block.size.y;
    const int z = row / block.size.y;
    first = block.first + Int3{0, y, z};
    length = block.size.x;
    constexpr int layers = CellGrid::layers;
    hasOwnAtoms =
        y >= layers && y < block.size.y - layers && z >= layers && z < block.size.z - layers;
  }

  COMD_INLINE std::uint32_t ownAtoms(const TileView& view) const {
    constexpr int layers = CellGrid::layers;
    if (!hasOwnAtoms) return 0;
    const std::uint32_t* starts = view.ownedStarts + view.grid.all().index(first);
    return starts[length - layers] - starts[layers];
  }
  COMD_INLINE std::uint32_t loadedAtoms(const TileView& view, int cells) const {
    return cells > 0 ? view.loadedInRow(tile, first, cells) : 0;
  }
};

struct ScratchpadSizes {
  std::uint64_t total = 0;
  std::uint64_t most = 0;

  COMD_INLINE void merge(const ScratchpadSizes& other) {
    total += other.total;
    most = greater(most, other.most);
  }
};

template <Backend B>
class Tiles {
 public:
  explicit Tiles(B& backend)
      : backend_(backend),
        tiles_(backend),
        rows_(backend),
        ghostStarts_(backend),
        ghostOrder_(backend),
        loaded_(backend),
        ownSlots_(backend) {}

  /// Says what the tiles of the next builds are for. Returns whether that is anything new.
  bool require(const Axes& remote, bool wantInterior, bool stress) {
    if (remote == request_.remote && wantInterior == request_.wantInterior && stress == stress_)
      return false;
    request_ = {.remote = remote, .wantInterior = wantInterior};
    stress_ = stress;
    return true;
  }
  /// For other atoms, which may be less dense.
  void forgetDensity() { peakDensity_ = 0; }

  const TileView& view() const { return view_; }
  /// The ghosts by cell, as `view().ghostStarts` counts them.
  const std::uint32_t* ghostOrder() const { return ghostOrder_.data(); }
  void readImagesFrom(const OwnImages& images) { view_.images = images; }

  /// Returns false if the atoms around some cell are too many for a tile.
  bool build(const AtomStore& store, std::size_t ghosts, const CellGrid& grid,
             const std::uint32_t* ownedStarts, double reach, const PairEngine& engine) {
    view_.grid = grid;
    view_.ownedStarts = ownedStarts;
    view_.ownedAtoms = store.owned();
    sortGhosts(store, ghosts);

    // Tiles are sized for the densest part met so far, with a little to spare.
    const double cellVolume = product<double>(grid.width);
    const double meanPerCell = static_cast<double>(store.owned()) / grid.owned.count();
    if (peakDensity_ == 0) peakDensity_ = 1.04 * meanPerCell / cellVolume;
    ScratchpadSizes sizes;
    while (true) {
      divide(peakDensity_ * cellVolume, engine);
      sizes = countRows();
      const bool fits = sizes.most <= static_cast<std::uint64_t>(request_.budget.sites);
      const bool smallest = view_.count == static_cast<int>(grid.owned.count());
      if (fits || (smallest && !view_.halfHalo)) break;
      const double found = static_cast<double>(sizes.most) / fullestCells_ / cellVolume;
      // A crystal fills tiles of another size more or less evenly, so the next try may be bolder.
      peakDensity_ = 1.02 * std::max(peakDensity_, 0.85 * found);
    }
    if (sizes.most > TileView::mostSites) return false;

    view_.mostLoaded = static_cast<int>(sizes.most);
    view_.searchRadius = static_cast<float>(reach + 0x1p-20 * longestSpan(reach));
    view_.typicalNeighbors = 4 * std::numbers::pi / 3 * reach * reach * reach * peakDensity_;
    listAtoms(sizes.total);
    return true;
  }

  // The rest is public only because nvcc wants that of functions that hold device lambdas.

  void sortGhosts(const AtomStore& store, std::size_t ghosts) {
    const TripleArrays<double> position = store.view().position;
    const CellGrid grid = view_.grid;
    const std::size_t first = store.owned();
    std::uint32_t* order = ghostOrder_.reserve(ghosts);
    sortByCell(
        backend_, ghosts, grid.all().count(), ghostStarts_,
        [=] COMD_SHARED(std::size_t k) { return grid.indexOf(position[first + k]); },
        [=] COMD_SHARED(std::size_t k, std::uint32_t place) { order[place] = first + k; });
    view_.ghostStarts = ghostStarts_.data();
  }

  void divide(double atomsPerCell, const PairEngine& engine) {
    TilingRequest request = request_;
    request.cells = view_.grid.owned.size;
    request.atomsPerCell = atomsPerCell;
    request.budget = engine.tileBudget({view_.ownedAtoms, atomsPerCell, stress_});
    if (request == request_) return;
    request_ = request;

    const Tiling tiling = chooseTiling(request);
    const Int3 loaded = CellBlock{{}, tiling.largest}.grown(CellGrid::layers).size;
    view_.tiles = tiles_.upload(tiling.tiles);
    view_.count = static_cast<int>(tiling.tiles.size());
    view_.interiorCount = tiling.interiorCount;
    view_.rowsPerTile = loaded.y * loaded.z;
    view_.mostCells = product<int>(loaded);
    view_.halfHalo = request.budget.halfHalo;
    largest_ = loaded;
    fullestCells_ = tiling.loadedCells;
  }

  ScratchpadSizes countRows() {
    const std::size_t items = std::size_t(view_.count) * view_.rowsPerTile + 1;
    RowStart* rows = rows_.reserve(items);
    view_.rows = rows;
    const TileView view = view_;
    backend_.forEach(items, [=] COMD_SHARED(std::size_t item) {
      const TileRow row(view, item);
      rows[item] = {row.loadedAtoms(view, row.length), row.ownAtoms(view)};
    });
    backend_.exclusiveScan(rows, items);
    return reduce<ScratchpadSizes>(
        backend_, view.count, [=] COMD_SHARED(std::size_t tile, ScratchpadSizes & sizes) {
          const std::uint64_t loaded =
              rows[(tile + 1) * view.rowsPerTile].loaded - rows[tile * view.rowsPerTile].loaded;
          sizes.merge({loaded, loaded});
        });
  }

  void listAtoms(std::uint64_t loadedTotal) {
    std::uint32_t* loaded = loaded_.reserve(loadedTotal);
    std::uint16_t* ownSlots = ownSlots_.reserve(view_.ownedAtoms);
    view_.loaded = loaded;
    view_.ownSlots = ownSlots;
    const std::uint32_t* ghostOrder = ghostOrder_.data();
    const TileView view = view_;
    constexpr unsigned lanes = B::rowLanes;
    backend_.forEach(
        std::size_t(view.count) * view.rowsPerTile * lanes, [=] COMD_SHARED(std::size_t item) {
          const std::size_t index = item / lanes;
          const unsigned lane = item % lanes;
          const TileRow row(view, index);
          if (row.length == 0) return;
          const RowStart start = view.rows[index];
          // Along a row come ghosts, own atoms, and ghosts again; any of the three may be missing.
          const std::uint32_t cell = view.grid.all().index(row.first);
          const std::uint32_t end = cell + row.length;
          const std::uint32_t middle =
              cell + lesser(row.length, greater(0, CellGrid::layers - row.first.x));
          const std::uint32_t firstGhost = view.ghostStarts[cell];
          const std::uint32_t firstOwned =
              view.ownedStarts[cell + view.cellsLeftOut(row.tile, row.first, row.length)];
          const std::uint32_t before = view.ghostStarts[middle] - firstGhost;
          const std::uint32_t owned = view.ownedStarts[end] - firstOwned;
          const std::uint32_t all = owned + view.ghostStarts[end] - firstGhost;
          for (std::uint32_t k = lane; k < all; k += lanes) {
            loaded[start.loaded + k] = k - before < owned
                                           ? firstOwned + (k - before)
                                           : ghostOrder[firstGhost + (k < before ? k : k - owned)];
          }
          if (!row.hasOwnAtoms) return;
          const std::uint64_t firstSlot =
              start.loaded - view.rows[std::size_t(row.tile) * view.rowsPerTile].loaded +
              row.loadedAtoms(view, CellGrid::layers);
          for (std::uint32_t k = lane, count = row.ownAtoms(view); k < count; k += lanes) {
            ownSlots[start.own + k] = static_cast<std::uint16_t>(firstSlot + k);
          }
        });
  }

 private:
  /// Of the coordinates within a tile, in Å. Float rounds them by a share of this.
  double longestSpan(double reach) const {
    const Vec3& width = view_.grid.width;
    const Vec3 span = view_.grid.joinsSlices()
                          ? view_.grid.region.grown(reach).size()
                          : Vec3{largest_.x * width.x, largest_.y * width.y, largest_.z * width.z};
    return std::max({span.x, span.y, span.z});
  }

  B& backend_;
  TileView view_;
  TilingRequest request_;
  double peakDensity_ = 0;   // atoms/Å³
  Int3 largest_;             // cells along the edges of a tile with its halo
  double fullestCells_ = 0;  // that any tile loads
  Buffer<CellBlock> tiles_;
  Buffer<RowStart> rows_;
  Buffer<std::uint32_t> ghostStarts_, ghostOrder_, loaded_;
  Buffer<std::uint16_t> ownSlots_;
  bool stress_ = false;
};

}  // namespace comd
