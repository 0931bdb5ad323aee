// Several tiles have a share of an atom's sums. They add them up in global memory, and the atom is
// finished from there. Between passes, all of it is zero.
#pragma once

#include <cuda/atomic>

#include "half/tile_sums.cuh"
#include "physics/passes.hpp"

namespace comd::cuda::half {

/// Atomically. In a kernel with a fence, `atomicAdd` would have the old value sent back.
__device__ inline void addTo(unsigned* total, unsigned term) {
  asm volatile("red.global.add.u32 [%0], %1;" ::"l"(total), "r"(term) : "memory");
}
__device__ inline void addTo(unsigned long long* total, unsigned long long term) {
  asm volatile("red.global.add.u64 [%0], %1;" ::"l"(total), "l"(term) : "memory");
}

struct RankSums {
  static constexpr int mostSums = StressPass<LennardJones<float>>::sumCount;

  std::array<std::byte*, mostSums> columns{};  // by own atom
  std::uint32_t atoms = 0;

  /// The count of pairs has 32 bits.
  template <class Pass>
  static constexpr std::size_t bytesOf(int sum) {
    return sum == 0 ? sizeof(unsigned) : sizeof(WordOf<typename Pass::Real>);
  }

  /// A ghost's share is dropped: its owner computes the pair too.
  template <class Pass>
  __device__ void add(std::uint32_t i, const typename Pass::Sums& share) const {
    if (i >= atoms) return;
    forEachSum<Pass>(i, [&]<class T>(int sum, T* total) {
      if (sum > 0 || share[0] != 0) addTo(total, static_cast<T>(share[sum]));
    });
  }

  template <class Pass>
  __device__ void finish(const Pass& pass, const AtomView& view, std::uint32_t i,
                         std::uint32_t stamp) const {
    typename Pass::Sums sums;
    forEachSum<Pass>(i, [&](int sum, const auto* total) { sums[sum] = __ldcg(total); });
    const bool inRange = sums[0] < outOfRangeMark;
    sums[0] = 0 - sums[0] % outOfRangeMark;
    pass.finish(view, i, sums, inRange, stamp);
    // Not sooner: a store that closely follows a load of the same place takes three times as long.
    forEachSum<Pass>(i, [&](int /*sum*/, auto* total) { *total = 0; });
  }

 private:
  template <class Pass, class Visitor>
  __device__ void forEachSum(std::uint32_t i, const Visitor& visit) const {
    using Word = std::conditional_t<isDouble<typename Pass::Real>, unsigned long long, unsigned>;
    visit(0, reinterpret_cast<unsigned*>(columns[0]) + i);
#pragma unroll
    for (int sum = 1; sum < Pass::sumCount; ++sum)
      visit(sum, reinterpret_cast<Word*>(columns[sum]) + i);
  }
};

/// Finishing is bound by global memory, and the pairs are not. So while a pass climbs through the
/// tiles along z, its blocks finish the atoms that it has left behind. The atoms are dealt to the
/// blocks in rounds. Nobody waits: a last kernel takes the rounds that are left.
struct Progress {
  std::uint32_t atomsBelow;  // the block will add no more to these; 0 between passes
  std::uint32_t rounds;      // that it has finished
};

/// Tells the other blocks that this one's sums have reached the rank's. After a barrier.
__device__ inline void announce(Progress* blocks, std::uint32_t atomsBelow) {
  ::cuda::atomic_ref<std::uint32_t, ::cuda::thread_scope_device>(blocks[blockIdx.x].atomsBelow)
      .store(atomsBelow, ::cuda::memory_order_release);
}

/// For a whole warp: how many atoms all blocks are done with.
__device__ inline std::uint32_t completeAtoms(Progress* blocks) {
  std::uint32_t least = ~0U;
#pragma unroll 5
  for (unsigned block = threadIdx.x % warpLanes; block < gridDim.x; block += warpLanes) {
    least =
        min(least,
            ::cuda::atomic_ref<std::uint32_t, ::cuda::thread_scope_device>(blocks[block].atomsBelow)
                .load(::cuda::memory_order_relaxed));
  }
  __threadfence();
  for (int offset = 1; offset < warpLanes; offset *= 2)
    least = min(least, __shfl_xor_sync(~0U, least, offset));
  return least;
}

}  // namespace comd::cuda::half
