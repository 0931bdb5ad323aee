// Between two tiles: the sites of the next come into shared memory, and the sums of the last go
// out.
#pragma once

#include "gpu_potential.cuh"
#include "half/lists.cuh"
#include "half/rank_sums.cuh"

namespace comd::cuda::half {

/// Of a scratchpad, since each thread keeps the atoms of its slots in registers.
template <class Pass>
inline constexpr int mostSlots = isDouble<typename Pass::Real> ? 3072 : 4096;

/// The atoms in one thread's slots of a tile. It has all their loads under way at once.
template <class Pass, int threads>
class SlotAtoms {
  using Real = typename Pass::Real;
  static constexpr int count = (mostSlots<Pass> + threads - 1) / threads;
  static constexpr std::uint32_t none = ~0U;

 public:
  __device__ explicit SlotAtoms(const ListedTile& tile) {
#pragma unroll
    for (int k = 0; k < count; ++k)
      atoms_[k] = slotOf(k) < tile.loadedCount ? __ldg(tile.loaded + slotOf(k)) : none;
  }

  /// Fetches their sites, and stores them once `free()` has returned. Returns whether any tag lies
  /// outside the safe zone.
  template <class Wait>
  __device__ bool load(const Pass& pass, const AtomView& atoms, const Scratchpad<Pass>& scratchpad,
                       const ZoneLimits& zone, const Wait& free) const {
    Vec3 positions[count];
    Real tags[count];
#pragma unroll
    for (int k = 0; k < count; ++k) {
      const std::uint32_t i = max(static_cast<int>(atoms_[k]), 0);  // for `none`, any will do
      positions[k] = atoms.position[i];
      tags[k] = pass.tag(atoms, i);
    }
    free();
    bool unsafe = false;
#pragma unroll
    for (int k = 0; k < count; ++k) {
      if (atoms_[k] == none) continue;
      scratchpad.put({slotOf(k)}, Site<Real>::at(positions[k], tags[k]));
      if constexpr (Pass::readsSeparations && Pass::readsTags)
        unsafe |= !(magnitude(tags[k]) <= static_cast<Real>(zone.largestTag));
    }
    return unsafe;
  }

  /// Takes their sums, if there are `any`. Only once `taken()` has returned does it add them to the
  /// rank's, so that no other warp waits for that.
  template <class Wait>
  __device__ void handOn(const TileSums<Pass>& from, const RankSums& to, bool any,
                         const Wait& taken) const {
    typename Pass::Sums sums[count];
#pragma unroll
    for (int k = 0; k < count; ++k) {
      sums[k] = {};
      if (any && atoms_[k] != none) sums[k] = from.take({slotOf(k)});
    }
    taken();
#pragma unroll
    for (int k = 0; k < count; ++k) {
      if (any) to.add<Pass>(atoms_[k], sums[k]);
    }
  }

 private:
  __device__ static unsigned slotOf(int k) { return k * threads + threadIdx.x; }

  std::uint32_t atoms_[count];
};

/// Brings what loading will read into the L2 cache. `thread` is one of `threads` that do so.
template <class Pass>
__device__ void prefetchTile(const AtomView& atoms, const ListedTile& tile, int thread,
                             int threads) {
  constexpr int spacing = 8;  // slots; the cache fetches as many at once
  for (int slot = spacing * thread; slot < tile.loadedCount; slot += spacing * threads) {
    const std::uint32_t i = __ldg(tile.loaded + slot);
    for (int axis = 0; axis < 3; ++axis) prefetch(atoms.position.along(axis) + i);
    if (Pass::readsSeparations && Pass::readsTags) prefetch(atoms.embeddingDerivative + i);
  }
}

}  // namespace comd::cuda::half
