// A site pass on the GPU. A block loads a tile's sites into shared memory, and each thread works
// out one atom after the other. The shares of force are summed there too, and go to the rank's sums
// when the tile is done.
#pragma once

#include "backend/site_kernels.hpp"
#include "kernel.cuh"
#include "physics/site_passes.hpp"
#include "support/atomics.hpp"

namespace comd::cuda {

/// In 16-byte pieces, and then the sums in words of 32 bits, with an array for each.
template <class Pass>
class SiteTile {
  using Real = typename Pass::Real;
  using Word = WordOf<Real>;
  struct alignas(16) Piece {
    std::array<Real, 16 / sizeof(Real)> numbers;
  };
  static constexpr int pieces = sizeof(Site<Real>) / sizeof(Piece);
  static constexpr int halves = sizeof(Word) / sizeof(unsigned);
  /// The rarer stress passes add straight to the rank's sums, and so need no more room.
  static constexpr bool sumsOnChip = Pass::components == 3;

 public:
  static constexpr int slotBytes = sizeof(Site<Real>) + 3 * sizeof(Word);

  __device__ SiteTile(std::byte* shared, const TileAtoms& atoms, const ShareSums& totals)
      : sites_(reinterpret_cast<Piece*>(shared)),
        sums_(reinterpret_cast<unsigned*>(sites_ + pieces * atoms.loadedCount)),
        slots_(atoms.loadedCount),
        loaded_(atoms.loaded),
        totals_(totals) {}

  __device__ void load(int slot, const Site<Real>& site) const {
    const auto parts = bitCast<std::array<Piece, pieces>>(site);
#pragma unroll
    for (int k = 0; k < pieces; ++k) sites_[k * slots_ + slot] = parts[k];
#pragma unroll
    for (int k = 0; k < 3 * halves; ++k) sums_[k * slots_ + slot] = 0;
  }

  __device__ Site<Real> gather(const Slots<Real>& slot) const {
    const Piece front = sites_[slot[0]];
    if constexpr (pieces == 1) {
      return {front.numbers[0], front.numbers[1], front.numbers[2], front.numbers[3]};
    } else {
      const Piece back = sites_[slots_ + slot[0]];
      return {front.numbers[0], front.numbers[1], back.numbers[0], back.numbers[1]};
    }
  }

  /// A 64-bit atomic in shared memory takes as long as eleven of 32 bits, so this carries by hand.
  __device__ void add(const Slots<Real>& slot,
                      const std::array<Word, Pass::components>& words) const {
    if (sumsOnChip && (words[0] | words[1] | words[2]) == 0) return;
#pragma unroll
    for (int k = 0; k < Pass::components; ++k) {
      if constexpr (sumsOnChip) {
        const auto low = static_cast<unsigned>(words[k]);
        const unsigned before = atomicAdd(sums_ + k * slots_ + slot[0], low);
        if constexpr (halves == 2)
          atomicAdd(sums_ + (3 + k) * slots_ + slot[0],
                    static_cast<unsigned>(words[k] >> 32) + (before > ~low ? 1 : 0));
      } else {
        handOver(k, slot[0], words[k]);
      }
    }
  }

  __device__ void unload(int slot) const {
#pragma unroll
    for (int k = 0; sumsOnChip && k < 3; ++k) {
      Word sum = sums_[k * slots_ + slot];
      if constexpr (halves == 2) sum |= Word{sums_[(3 + k) * slots_ + slot]} << 32;
      handOver(k, slot, sum);
    }
  }

 private:
  __device__ void handOver(int component, int slot, Word sum) const {
    if (sum != 0) AtomicSum::add(totals_.at(component, loaded_[slot]), ShareSums::widened(sum));
  }

  Piece* sites_;
  unsigned* sums_;
  int slots_;
  const std::uint32_t* loaded_;
  ShareSums totals_;
};

/// A processor runs one block, with the threads that the formula's registers allow. It leaves a
/// part of its shared memory to the cache, through which the workspaces and the tables come.
struct SiteBlock {
  int threads;
  double ofSharedMemory;
};
template <class Pass>
inline constexpr SiteBlock siteBlock = !isDouble<typename Pass::Real> ? SiteBlock{1024, 0.57}
                                       : Pass::isMeam                 ? SiteBlock{512, 0.7}
                                                                      : SiteBlock{640, 0.7};

/// The threads' workspaces, in global memory. Those of a warp are interleaved.
template <class Real>
struct Workspaces {
  Slots<Real>* slots;
  Real* notes;
  int shortlistRows, noteRows;

  __device__ Workspace<Real> ofThisThread() const {
    const std::size_t thread = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    const std::size_t lane = thread % warpLanes, before = thread - lane;
    const Rows<Slots<Real>> first{slots + before * 2 * shortlistRows + lane, warpLanes};
    return {{first, first.from(shortlistRows)}, {notes + before * noteRows + lane, warpLanes}};
  }
};

/// Tiles differ in their work, so after its first a block draws `tickets`, which count from zero.
template <class Pass, int Threads>
__global__ void __launch_bounds__(Threads, 1)
    sumSites(TimeStamp stamp, const __grid_constant__ Pass pass,
             const __grid_constant__ TileView tiles, TileRange range, SiteListView lists,
             const __grid_constant__ AtomView atoms, ShareSums totals,
             Workspaces<typename Pass::Real> workspaces, std::uint32_t* tickets) {
  using Real = typename Pass::Real;
  extern __shared__ __align__(16) std::byte siteMemory[];
  awaitKernelBefore();
  bookTime(stamp);
  const Workspace<Real> workspace = workspaces.ofThisThread();
  __shared__ int next;
  for (int number = range.first + blockIdx.x; number < range.end; number = next) {
    TileAtoms ofTile = tiles.atomsOf(number);
    if (ofTile.ownCount == 0) ofTile.loadedCount = 0;
    const SiteTile<Pass> tile(siteMemory, ofTile, totals);
    for (int slot = threadIdx.x; slot < ofTile.loadedCount; slot += Threads)
      tile.load(slot, pass.siteOf(atoms, ofTile.loaded[slot], slot));
    __syncthreads();
    if (threadIdx.x == 0) next = range.first + gridDim.x + atomicAdd(tickets, 1U);
    // Whole warps go in, and the lanes past the last atom have empty lists.
    for (int k = threadIdx.x; k / warpLanes * warpLanes < ofTile.ownCount; k += Threads) {
      const bool isAtom = k < ofTile.ownCount;
      const std::size_t place = SiteListView::firstPlace(number, ofTile) + k;
      const SlotList<Real> listed{
          {reinterpret_cast<const Slots<Real>*>(lists.listAt(place)), SiteListView::groupSize},
          mostInWarp(lists.lengths[place])};
      const Slots<Real> own{isAtom ? ofTile.ownSlots[k] : std::uint16_t{0}};
      pass.run(Environment<Real, SiteTile<Pass>>(tile, own, listed, workspace), tile,
               isAtom ? 1 : 0, atoms, [&](int slot) { return ofTile.loaded[slot]; });
    }
    __syncthreads();
    for (int slot = threadIdx.x; slot < ofTile.loadedCount; slot += Threads) tile.unload(slot);
    __syncthreads();
  }
}

}  // namespace comd::cuda
