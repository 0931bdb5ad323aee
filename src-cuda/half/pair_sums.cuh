// The inner loop of a pass: a warp walks its share of a tile's rows (half/lists.cuh), and computes
// each pair once. Plainly, each lane does this:
//
//   for each chunk
//     i = the own atom in this lane's head
//     for each slot j in i's list
//       terms = pass.terms(makePair(scratchpad[j], scratchpad[i]), ...)
//       sums[j] += terms.mine                      by atomics
//       own += terms.other                         in registers
//     sums[i] += own
//
// Nearly all pairs go the fast way: from the table as the block holds it, with no check on the
// range of their terms, into the tile's sums. That is sound inside the SafeZone
// (physics/safe_zone.hpp). A warp that has met pairs outside it walks its rows again, and adds
// those carefully: from the whole table, each term checked, straight into the rank's sums.
#pragma once

#include "half/lists.cuh"
#include "half/rank_sums.cuh"
#include "pair_terms.cuh"

namespace comd::cuda::half {

/// A warp's share of a tile's rows. Its loads run a row and a chunk ahead.
class RowWalk {
 public:
  /// The first `lateWarps` start late, and get so many rows `fewer` than the others.
  template <int warps, int lateWarps>
  __device__ static RowWalk shareOf(const ListView& lists, const ListedTile& tile, unsigned fewer) {
    fewer = min(fewer, tile.rows / warps);
    const auto startOf = [&](unsigned warp) {
      return tile.firstRow + (tile.rows + lateWarps * fewer) * warp / warps -
             min(warp, lateWarps) * fewer;
    };
    return {lists, startOf(threadIdx.x / warpLanes), startOf(threadIdx.x / warpLanes + 1)};
  }

  /// Once, before the walk. It waits for the first loads, and so is best called a while later.
  __device__ void start(const ListView& lists, const ListedTile& tile) {
    chunk_ = tile.firstChunk + (place_ & 0xffff);
    word_ = swapHalves(word_);
    if (row_ < end_) head_ = wordOf(lists.heads, chunk_);
  }

  /// For each chunk: `begin(own)`, `addRow(word, live)` for its rows, and `end(own)`.
  template <class Begin, class AddRow, class End>
  __device__ __forceinline__ void walk(const ListView& lists, const Begin& begin,
                                       const AddRow& addRow, const End& end) {
    const std::uint32_t* words =
        lists.rows + std::size_t{row_} * warpLanes + threadIdx.x % warpLanes;
    for (unsigned firstRow = row_ - (place_ >> 16); row_ < end_; firstRow = row_) {
      const Slot own{std::exchange(head_, wordOf(lists.heads, ++chunk_))};
      const unsigned length = own.word >> 16;
      const Two<unsigned> liveUntil{kept(firstRow + (length + 1) / 2), kept(firstRow + length / 2)};
      const unsigned stop = min(__shfl_sync(~0U, liveUntil[0], 0), end_);  // of the longest list
      begin(own);
#pragma unroll 1
      do {
        const Two<bool> live{row_ < liveUntil[0], row_ < liveUntil[1]};
        const unsigned next = __ldcs(words += warpLanes);
        addRow(word_, live);
        word_ = swapHalves(next);
      } while (++row_ < stop);
      end(own);
    }
  }

 private:
  __device__ RowWalk(const ListView& lists, unsigned first, unsigned end) : row_(first), end_(end) {
    if (first == end) return;
    word_ = wordOf(lists.rows, first);
    place_ = lists.rowPlaces[first];
#if __CUDA_ARCH__ >= 900
    if (threadIdx.x % warpLanes == 0) {
      asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                       lists.rows + std::size_t{first} * warpLanes),
                   "r"((end - first) * warpLanes * 4));
    }
#endif
  }
  __device__ static unsigned wordOf(const std::uint32_t* words, std::size_t row) {
    return __ldcs(words + threadIdx.x % warpLanes + row * warpLanes);
  }

  unsigned row_, end_, chunk_ = 0;
  unsigned place_ = 0;  // of the first row
  unsigned word_ = 0, head_ = 0;
};

/// Adds the pairs beyond `closestKey`, and returns whether this lane has met any other. At a
/// `measured` step both atoms count a pair, and otherwise only the one that lists it.
template <class Pass, class Reader>
__device__ __forceinline__ bool addSafePairs(const Pass& pass, const Scratchpad<Pass>& scratchpad,
                                             const TileSums<Pass>& sums, const Reader& reader,
                                             const ListView& lists, RowWalk& rows,
                                             unsigned closestKey, bool measured) {
  using Real = typename Pass::Real;
  // For the cheapest pairs, adding a zero costs less than a branch.
  constexpr bool branches = Pass::sumCount > 2 || byKnots<TableOf<Pass>>;
  Site<Real> site;
  typename Pass::Sums own;
  float count;  // a float is counted up in one instruction, an integer in two
  unsigned closest = ~0U;
  const auto begin = [&](Slot slot) {
    site = scratchpad.get(slot);
    own = {};
    count = 0;
  };
  const auto addRow = [&](unsigned word, const Two<bool>& live) {
    Two<Pair<Real>> pairs;
    Two<bool> safe;
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      pairs[k] = makePair(scratchpad.get({word, k}), site);
      const unsigned key = sortKeyOf(pairs[k].squared);
      safe[k] = live[k] & (pairs[k].squared <= pass.potential.cutoffSquared) & (key > closestKey);
      closest = min(closest, key);
    }
    // Most rows of a far shell end here.
    if ((branches || Pass::readsTags) && !__any_sync(~0U, safe[0] | safe[1])) return;
    const auto terms = termsOf(pass, pairs, safe, reader);
#pragma unroll
    for (int k = 0; k < 2; ++k) {
#pragma unroll
      for (int sum = 1; sum < Pass::sumCount; ++sum) own[sum] += terms[k].other[sum];
      if (Pass::countsPairs && safe[k]) count += 1;
    }
#pragma unroll
    for (int k = 0; k < 2; ++k) {
      if (branches && !safe[k]) continue;
      sums.add({word, k}, terms[k].mine);
      if (!Pass::everyStep && measured) sums.addPairs({word, k}, 1);
    }
  };
  const auto end = [&](Slot slot) {
    sums.add(slot, own);
    if (Pass::countsPairs) sums.addPairs(slot, __float2uint_rz(count));
  };
  rows.walk(lists, begin, addRow, end);
  return closest <= closestKey;
}

/// Adds the pairs up to `closestKey`.
template <class Pass>
__device__ __forceinline__ void addUnsafePairs(const Pass& pass, const Scratchpad<Pass>& scratchpad,
                                               const RankSums& sums, const std::uint32_t* loaded,
                                               const ListView& lists, RowWalk& rows,
                                               unsigned closestKey, bool measured) {
  using Real = typename Pass::Real;
  const DirectReader<TableOf<Pass>> reader{pass.table()};
  Site<Real> site;
  typename Pass::Sums own;
  const auto begin = [&](Slot slot) {
    site = scratchpad.get(slot);
    own = {};
  };
  const auto addRow = [&](unsigned word, const Two<bool>& live) {
#pragma unroll 1
    for (int k = 0; k < live[0] + live[1]; ++k) {
      const Slot other{word, k};
      const Pair<Real> pair = makePair(scratchpad.get(other), site);
      if (pair.squared > pass.potential.cutoffSquared || sortKeyOf(pair.squared) > closestKey)
        continue;
      auto terms = pass.terms(pair, pass.potential.locate(pair.squared), true, reader);
      terms.other[0] = Pass::countsPairs;
      terms.mine[0] = !Pass::everyStep && measured;
      if constexpr (Pass::checksTerms) {
        if (!pass.allows(terms.checked, pair.squared)) {
          terms.other[0] += outOfRangeMark;
          terms.mine[0] += outOfRangeMark;
        }
      }
      sums.add<Pass>(loaded[other.number()], terms.mine);
#pragma unroll
      for (int sum = 0; sum < Pass::sumCount; ++sum) own[sum] += terms.other[sum];
    }
  };
  const auto end = [&](Slot slot) {
    WordOf<Real> any = 0;
#pragma unroll
    for (int sum = 0; sum < Pass::sumCount; ++sum) any |= own[sum];
    if (any != 0) sums.add<Pass>(loaded[slot.number()], own);
  };
  rows.walk(lists, begin, addRow, end);
}

}  // namespace comd::cuda::half
