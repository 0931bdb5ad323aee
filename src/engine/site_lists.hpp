// The neighbour lists for site energies, on any back end. Plainly:
//
//   for each own atom of each tile
//     find the slots within the search radius, in the 25 rows of cells around its own
//     put each where it belongs by `comesBefore`: after as many as have a lower id
#pragma once

#include "backend/backend.hpp"
#include "backend/buffer.hpp"
#include "backend/site_kernels.hpp"
#include "physics/environment.hpp"

namespace comd {

/// Lists one atom's neighbours. A list may hold one too many, so float will do.
struct SiteSearch {
  struct alignas(16) Probe {
    Triple<float> place;  // within its tile
    std::uint32_t key;    // the low half of its id
  };
  struct Longest {
    int length = 0;
    COMD_INLINE void merge(const Longest& other) { length = greater(length, other.length); }
  };

  TileView tiles;
  TripleArrays<double> position;
  const std::uint64_t* ids;
  Probe* probes;              // as in `tiles.loaded`
  std::uint16_t* firstSlots;  // by tile and cell
  SiteListView unsorted, lists;

  COMD_INLINE std::uint16_t* cellsOf(int tile) const {
    return firstSlots + std::size_t(tile) * (tiles.mostCells + 1);
  }
  COMD_INLINE Probe* probesOf(const TileAtoms& atoms) const {
    return probes + (atoms.loaded - tiles.loaded);
  }

  COMD_INLINE void prepare(int tile, int item) const {
    const TileAtoms atoms = tiles.atomsOf(tile);
    if (atoms.ownCount == 0) return;
    if (item <= static_cast<int>(tiles.loadedCells(tile).count()))
      cellsOf(tile)[item] = tiles.firstSlot(tile, item);
    if (item >= atoms.loadedCount) return;
    const std::uint32_t i = atoms.loaded[item];
    probesOf(atoms)[item] = {toFloat(position[i] - tiles.origin(tile)),
                             static_cast<std::uint32_t>(ids[i])};
  }

  COMD_INLINE void operator()(std::size_t place, Longest& longest) const {
    int tile = 0;
    for (int end = tiles.count; end - tile > 1;) {
      const int middle = (tile + end) / 2;
      (SiteListView::firstPlace(middle, tiles.atomsOf(middle)) <= place ? tile : end) = middle;
    }
    const TileAtoms atoms = tiles.atomsOf(tile);
    const std::size_t k = place - SiteListView::firstPlace(tile, atoms);
    const bool isAtom = k < std::size_t(atoms.ownCount);
    const std::uint16_t own = isAtom ? atoms.ownSlots[k] : 0;
    const Rows<std::uint16_t> found{unsorted.listAt(place), SiteListView::groupSize};
    const Rows<std::uint16_t> list{lists.listAt(place), SiteListView::groupSize};
    const int length = isAtom ? search(tile, atoms, own, found) : 0;
    longest.merge({length});
    if (length >= lists.rows) return;
    lists.lengths[place] = static_cast<std::uint16_t>(length);
    for (int row = 0; row < lists.rows; ++row) list[row] = own;
    sort(atoms, own, found, length, list);
  }

 private:
  /// It counts on when the rows are full.
  COMD_INLINE int search(int tile, const TileAtoms& atoms, int own,
                         const Rows<std::uint16_t>& found) const {
    constexpr int layers = CellGrid::layers;
    const Probe* probe = probesOf(atoms);
    const Triple<float> centre = probe[own].place;
    const float limit = tiles.searchRadius * tiles.searchRadius;
    const CellBlock block = tiles.loadedCells(tile);
    const std::uint16_t* cell =
        cellsOf(tile) + block.index(tiles.grid.cellOf(position[atoms.loaded[own]]));
    const int lastRow = lists.rows - 1;
    int length = 0;
    for (int z = -layers; z <= layers; ++z) {
      for (int y = -layers; y <= layers; ++y) {
        const std::uint16_t* row = cell + block.size.x * (y + block.size.y * z);
        for (int slot = row[-layers], end = row[layers + 1]; slot < end; ++slot) {
          const Probe other = probe[slot];
          const Triple<float> d = other.place - centre;
          const bool isNear = (dot(d, d) <= limit) & (slot != own);
#ifdef __CUDA_ARCH__  // a store costs a GPU more than a branch, and a CPU less
          if (!isNear) continue;
#endif
          found[lesser(length, lastRow)] = static_cast<std::uint16_t>(slot);
          length += isNear;
        }
      }
    }
    return length;
  }

  COMD_INLINE void sort(const TileAtoms& atoms, std::uint16_t own, const Rows<std::uint16_t>& found,
                        int length, const Rows<std::uint16_t>& list) const {
    constexpr int batch = 16;  // whose keys stay in registers
    const Probe* probe = probesOf(atoms);
    for (int first = 0; first < length; first += batch) {
      std::array<std::uint32_t, batch> keys, ranks{};
      COMD_UNROLL
      for (int k = 0; k < batch; ++k) keys[k] = probe[found[lesser(first + k, length - 1)]].key;
      for (int row = 0; row < length; ++row) {
        const std::uint32_t key = probe[found[row]].key;
#pragma omp simd
        for (int k = 0; k < batch; ++k) ranks[k] += key < keys[k] ? 1 : 0;
      }
      COMD_UNROLL
      for (int k = 0; k < batch; ++k) {
        if (first + k < length)
          insert(atoms, own, found[first + k], static_cast<int>(ranks[k]), list);
      }
    }
  }

  /// Equal keys have the same rank, and share the rows from there on.
  COMD_INLINE void insert(const TileAtoms& atoms, std::uint16_t own, std::uint16_t slot, int row,
                          const Rows<std::uint16_t>& list) const {
    for (; list[row] != own; ++row) {
      const std::uint32_t i = atoms.loaded[slot], j = atoms.loaded[list[row]];
      if (comesBefore(ids[i], position[i], ids[j], position[j]))
        slot = std::exchange(list[row], slot);
    }
    list[row] = slot;
  }
};

/// Runs a back end's SiteKernels on those lists.
template <Backend B>
class SiteEngine final : public PairEngine {
 public:
  SiteEngine(B& backend, std::unique_ptr<SiteKernels> kernels)
      : backend_(backend), kernels_(std::move(kernels)) {}

  TileBudget tileBudget(const TileDemand& demand) const override {
    return kernels_->tileBudget(demand);
  }

  bool buildLists(const TileView& tiles, const AtomView& atoms) override {
    if (tiles.ownedAtoms == 0) return true;
    if (tiles.mostLoaded > kernels_->mostSites()) return false;
    SiteSearch search{tiles, atoms.position, atoms.id,
                      probes_.reserve(rowStart(tiles, tiles.count).loaded),
                      firstSlots_.reserve(std::size_t(tiles.count) * (tiles.mostCells + 1))};
    const int each = std::max(tiles.mostLoaded, tiles.mostCells + 1);
    backend_.forEach(std::size_t(tiles.count) * each, [=] COMD_SHARED(std::size_t item) {
      search.prepare(static_cast<int>(item / each), static_cast<int>(item % each));
    });

    constexpr int group = SiteListView::groupSize;
    const std::size_t places = (tiles.ownedAtoms / group + tiles.count) * group;
    int rows = std::max(lists_.rows, static_cast<int>(1.2 * tiles.typicalNeighbors) + 4);
    while (true) {
      rows = std::min(rows, mostNeighbors + 1);
      lists_ = search.lists = {slots_.reserve(places * rows), lengths_.reserve(places), rows};
      search.unsorted = {unsorted_.reserve(places * rows), nullptr, rows};
      const int longest = reduce<SiteSearch::Longest>(backend_, places, search).length;
      if (longest < rows || longest > mostNeighbors) return longest < rows;
      rows = longest + longest / 16 + 3;
    }
  }

  std::array<int, 2> endListLengths(const TileView& tiles, int tile) override {
    const RowStart first = rowStart(tiles, tile), end = rowStart(tiles, tile + 1);
    const std::uint16_t* lengths =
        lists_.lengths +
        SiteListView::firstPlace(tile, {.firstOwn = static_cast<std::uint32_t>(first.own)});
    return {fetched(lengths), fetched(lengths + (end.own - first.own - 1))};
  }

  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const AtomView& atoms) override {
    if (tiles.ownedAtoms > 0) kernels_->run(request, range, tiles, lists_, atoms);
  }

 private:
  template <class T>
  T fetched(const T* item) const {
    T copy;
    backend_.download(&copy, item, sizeof copy);
    return copy;
  }
  RowStart rowStart(const TileView& tiles, int tile) const {
    return fetched(tiles.rows + std::size_t(tile) * tiles.rowsPerTile);
  }

  B& backend_;
  std::unique_ptr<SiteKernels> kernels_;
  Buffer<SiteSearch::Probe> probes_{backend_};
  Buffer<std::uint16_t> firstSlots_{backend_}, unsorted_{backend_}, slots_{backend_},
      lengths_{backend_};
  SiteListView lists_;
};

}  // namespace comd
