// The search behind both kinds of list: a block takes a tile, and each thread an own atom. It runs
// in float, on coordinates within the tile: a list may hold a pair too many, which changes nothing.
#pragma once

#include "backend/buffer.hpp"
#include "backend/pair_engine.hpp"
#include "ordered_list.cuh"

namespace comd::cuda {

inline constexpr int mostSearchThreads = 1024;
/// Of shared memory, for the tile that the search holds beside its lists.
inline constexpr double searchShare = 0.4;

inline double searchableSites(const Gpu& gpu) {
  return searchShare * gpu.sharedBytes() / sizeof(float4);
}

/// A first guess. Counts in a dense liquid scatter by much less than the root of their mean.
inline int likelyLongestList(const TileView& tiles) {
  const double typical = tiles.typicalNeighbors;
  return static_cast<int>(
      std::min<double>(typical + 1.3 * std::sqrt(typical) + 2, PairEngine::mostNeighbors));
}

/// A block's working memory: the builder's own scratch, the tile's sites, its cells' first slots,
/// and a list for each thread.
struct SearchLayout {
  int threads = 0;
  float farDepth;  // of the far shell, in r²
  ListRoom listRoom;
  std::size_t sitesAt, firstSlotsAt, listsAt;
  std::byte* spill = nullptr;  // takes the place of shared memory that is too small

  /// A thread for each of a tile's atoms, as far as shared memory has lists for them. It may not
  /// have enough for the fewest.
  SearchLayout(const Gpu& gpu, const TileView& tiles, double nearRadius, int longest,
               std::size_t scratchBytes = 0)
      : farDepth(std::max(0.0, std::pow(tiles.searchRadius, 2) - std::pow(nearRadius, 2))),
        listRoom(longest, std::max(0.0, 1 - std::pow(nearRadius / tiles.searchRadius, 3))),
        sitesAt(scratchBytes),
        firstSlotsAt(sitesAt + (tiles.mostLoaded + 4) * sizeof(float4)),
        listsAt(firstSlotsAt + (tiles.mostCells / 8 + 1) * 16) {
    constexpr int fewest = 128;
    constexpr double fullerThanMean = 1.35;  // the fullest tiles
    const auto wanted =
        static_cast<int>(fullerThanMean * static_cast<double>(tiles.ownedAtoms) / tiles.count);
    threads = std::clamp((wanted / warpLanes + 1) * warpLanes, fewest, mostSearchThreads);
    while (threads > fewest && bytes() > gpu.sharedBytes()) threads -= warpLanes;
  }
  __host__ __device__ std::size_t bytes() const {
    return listsAt + std::size_t(threads) * OrderedList::bytesFor(listRoom);
  }
  template <bool OnChip>
  __device__ std::byte* memory() const {
    extern __shared__ float4 shared[];
    return OnChip ? reinterpret_cast<std::byte*>(shared) : spill + blockIdx.x * bytes();
  }

  /// Launches one of two kernels, which take the tiles, this layout and the other `arguments`.
  template <class Kernel, class... Arguments>
  void launch(Gpu& gpu, Kernel onChip, Kernel spilling, Buffer<std::byte>& spillMemory,
              const TileView& tiles, const Arguments&... arguments) {
    if (bytes() <= gpu.sharedBytes())
      return gpu.launch(onChip, tiles.count, threads, bytes(), tiles, *this, arguments...);
    const int blocks = std::min(tiles.count, 4 * gpu.processors());
    spill = spillMemory.reserve(blocks * bytes());
    gpu.launch(spilling, blocks, threads, 0, tiles, *this, arguments...);
  }
};

class TileSearch {
  static constexpr int layers = CellGrid::layers;
  struct SlotRun {
    int first, end;
  };

 public:
  /// Loads the tile. The block must meet at a barrier before it searches.
  __device__ TileSearch(const TileView& tiles, int tile, const TileAtoms& atoms,
                        const TripleArrays<double>& position, const SearchLayout& layout,
                        std::byte* memory)
      : sites_(reinterpret_cast<float4*>(memory + layout.sitesAt)),
        firstSlots_(reinterpret_cast<std::uint16_t*>(memory + layout.firstSlotsAt)),
        size_(tiles.loadedCells(tile).size),
        radiusSquared_(tiles.searchRadius * tiles.searchRadius),
        farDepth_(layout.farDepth) {
    const CellBlock cells = tiles.loadedCells(tile);
    const Vec3 origin = tiles.origin(tile);
    constexpr int batch = 4;  // loads that are under way at once
    for (int first = threadIdx.x; first < atoms.loadedCount + 4; first += batch * blockDim.x) {
      Vec3 places[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k)
        places[k] = position[atoms.loaded[min(first + k * blockDim.x, atoms.loadedCount - 1)]];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        const Triple<float> local = toFloat(places[k] - origin);
        const int slot = first + k * blockDim.x;
        if (slot < atoms.loadedCount + 4) sites_[slot] = {local.x, local.y, local.z, 0};
      }
    }
#pragma unroll 4
    for (unsigned cell = threadIdx.x; cell <= cells.count(); cell += blockDim.x)
      firstSlots_[cell] = tiles.firstSlot(tile, cell);
  }

  /// Lists the neighbours of the own atom in `slot`. A half list leaves out the own atoms before
  /// it. `cell` is counted within the tile and its halo.
  template <bool half>
  __device__ void searchAround(int slot, const Int3& cell, OrderedList& list) const {
    const float4 centre = sites_[slot];
    const auto isOwn = [](int at, int edge) { return unsigned(at - layers) < edge - 2 * layers; };
#pragma unroll 1
    for (int dz = -layers; dz <= layers; ++dz) {
#pragma unroll 1
      for (int dy = -layers; dy <= layers; ++dy) {
        const std::uint16_t* row = firstSlots_ + size_.x * (cell.y + dy + size_.y * (cell.z + dz));
        const SlotRun near{row[cell.x - layers], row[cell.x + layers + 1]};
        if (half ? dz > 0 || (dz == 0 && dy > 0) : (dz | dy) != 0) {
          searchRun<false>(near, {}, centre, list);
          continue;
        }
        SlotRun leftOut{slot, slot + 1};
        if (half && isOwn(cell.y + dy, size_.y) && isOwn(cell.z + dz, size_.z))
          leftOut = {row[layers], min(int{row[size_.x - layers]}, slot + 1)};
        searchRun<true>(near, leftOut, centre, list);
      }
    }
  }

  /// A word for each slot that the search does not use. It starts as zero.
  __device__ unsigned& spareWord(int slot) const {
    return reinterpret_cast<unsigned&>(sites_[slot].w);
  }

 private:
  /// Lists the slots of a run that lie within the radius of `centre`, but for any that are
  /// `leftOut`.
  template <bool leavesOut>
  __device__ void searchRun(SlotRun run, SlotRun leftOut, const float4& centre,
                            OrderedList& list) const {
    int first = leavesOut && run.first >= leftOut.first ? max(run.first, leftOut.end) : run.first;
    const int end = leavesOut && run.end <= leftOut.end ? min(run.end, leftOut.first) : run.end;
#pragma unroll 1
    while (first < end) {
      const int stop = min(first + 32, end);
      // The sign of r² − R² of each slot is shifted in, for both radii.
      unsigned found = 0, near = 0;
#pragma unroll 1
      for (; first < stop; first += 4) {
#pragma unroll
        for (int k = 0; k < 4; ++k) {
          const float4 site = sites_[first + k];
          const float dx = site.x - centre.x, dy = site.y - centre.y, dz = site.z - centre.z;
          const float excess = fmaf(dz, dz, fmaf(dy, dy, fmaf(dx, dx, -radiusSquared_)));
          found = __funnelshift_l(__float_as_uint(excess), found, 1);
          near = __funnelshift_l(__float_as_uint(excess + farDepth_), near, 1);
        }
      }
      found >>= first - stop;
      const auto before = [&](int slot) { return __funnelshift_lc(0, ~0U, max(stop - slot, 0)); };
      if constexpr (leavesOut) found &= before(leftOut.first) | ~before(leftOut.end);
      list.add(stop - 1, found, near >> (first - stop));
    }
  }

  float4* sites_;
  std::uint16_t* firstSlots_;
  Int3 size_;  // cells, with the halo
  float radiusSquared_, farDepth_;
};

}  // namespace comd::cuda
