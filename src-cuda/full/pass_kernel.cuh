// The kernel of a pass over full lists: one thread for each atom. Plainly:
//
//   for each tile                                                   sumTiles
//     copy its atoms and those around it into scratchpad[slot]      loadTile
//     for each own atom i, on a thread of its own                   sumAtoms
//       for each slot j in i's list                                 sumList
//         sums += pass.terms(makePair(site i, site j), ...)         addPairs
//       pass.finish(i, sums)
//
// Each pair is computed twice, once from each side, so no thread writes to another's atom.
//
// One block lives on each multiprocessor, and takes tile after tile. What the inner loop reads at
// random is in the block's shared memory: the scratchpad (scratchpad.cuh), and then the table
// (table_readers.cuh).
//
// An atom is first summed the fast way: from the table as the block holds it, with
// no check on the range of its terms. That is sound inside the SafeZone (physics/safe_zone.hpp).
// The rare atom with a pair outside it is summed again, `Careful`ly, from the whole table.
#pragma once

#include "full/lists.cuh"
#include "gpu_potential.cuh"
#include "pass_step.cuh"
#include "scratchpad.cuh"

namespace comd::cuda::full {

/// A pass in double with four sums and a table, or seven, needs more registers than 1,024 threads
/// get. So does forming cubics from their knots.
template <class Pass>
inline constexpr int passThreads = [] {
  if (!isDouble<typename Pass::Real>) return 1024;
  constexpr bool knots = byKnots<TableOf<Pass>>;
  if (Pass::sumCount >= (Pass::readsTags ? 4 : 7)) return knots ? 512 : 640;
  return knots ? 768 : 1024;
}();

struct PassLayout {
  TableLayout table;
  ZoneLimits zone;
  int slots = 0;               // of the scratchpad
  std::byte* spill = nullptr;  // takes the blocks' scratchpads if shared memory cannot
};

template <class Pass>
struct AtomSums {
  typename Pass::Sums sums{};  // but for the first
  float pairs = 0;             // a float is counted up in one instruction, an integer in two
  bool inRange = true;         // the checked terms are
  unsigned closest = ~0U;      // as `sortKeyOf` the least r²
};

/// Which atom of a tile a lane works on. When a tile has too few atoms left for the block, up to
/// 16 lanes share one, and take the groups of its list in turn.
struct Assignment {
  int first;       // the block's first atom in this round
  int sharerBits;  // 2^this lanes share an atom

  __device__ Assignment(int first, int ownCount) : first(first) {
    const int left = ownCount - first;
    if (8 * left >= 6 * blockDim.x) {
      sharerBits = 0;
    } else if (16 * left >= 5 * blockDim.x) {
      sharerBits = 1;
    } else {
      sharerBits = left > 16 ? 2 : left > 8 ? 3 : 4;
    }
  }
  __device__ int end() const { return first + (blockDim.x >> sharerBits); }
  __device__ int atomsPerWarp() const { return 32 >> sharerBits; }
  __device__ int warpsFirst() const { return first + threadIdx.x / 32 * atomsPerWarp(); }
  __device__ int own() const { return warpsFirst() + (threadIdx.x & (atomsPerWarp() - 1)); }
  __device__ int sharer() const { return threadIdx.x % 32 >> (5 - sharerBits); }

  /// The same value, hidden from the compiler. It then recomputes whatever depends on it, where it
  /// would otherwise hold that in registers throughout the inner loop.
  __device__ Assignment recomputed() const {
    Assignment copy = *this;
    asm volatile("" : "+r"(copy.first), "+r"(copy.sharerBits)::"memory");
    return copy;
  }
};

/// Written so that it cancels the last step of forming a term. In float there is no bias.
__device__ inline std::uint32_t withBias(std::uint32_t term, std::uint32_t /*bias*/) {
  return term;
}
__device__ inline std::uint64_t withBias(std::uint64_t term, std::uint64_t bias) {
  const auto rounded = bitCast<double>(term);
  return bitsOf(__hiloint2double(highWord(rounded) + highWord(bitCast<double>(bias)),
                                 __double2loint(rounded)));
}

/// Adds the two pairs in `word`, of which the first `live` are in the list. The sums keep their
/// bias.
template <bool Careful, class Pass, class ScratchpadType, class Reader, class Real>
__device__ __forceinline__ void addPairs(const Pass& pass, const ScratchpadType& scratchpad,
                                         const Site<Real>& mine, unsigned word, int live,
                                         const Reader& reader, AtomSums<Pass>& atom) {
  const Pair<Real> first = makePair(mine, scratchpad.get({word, 0}));
  const Pair<Real> second = makePair(mine, scratchpad.get({word, 1}));
  const Real cutoff = pass.potential.cutoffSquared;
  const bool firstInside = first.squared <= cutoff;
  const bool secondInside = (live > 1) & (second.squared <= cutoff);
  if (!(firstInside | secondInside)) {  // as most pairs of the far shell are
#pragma unroll
    for (int sum = 1; sum < Pass::sumCount; ++sum) atom.sums[sum] += 2 * pass.bias(sum);
    return;
  }
  const auto [a, b] = termsOf(pass, {first, second}, {firstInside, secondInside}, reader);
#pragma unroll
  for (int sum = 1; sum < Pass::sumCount; ++sum)
    atom.sums[sum] += withBias(a.mine[sum], pass.bias(sum)) + withBias(b.mine[sum], pass.bias(sum));
  if (Pass::countsPairs && firstInside) atom.pairs += 1;
  if (Pass::countsPairs && secondInside) atom.pairs += 1;
  if constexpr (!Careful) {
    atom.closest = __vimin3_u32(atom.closest, sortKeyOf(first.squared), sortKeyOf(second.squared));
  } else if constexpr (Pass::checksTerms) {
    if (!pass.allows(a.checked, first.squared) || !pass.allows(b.checked, second.squared))
      atom.inRange = false;
  }
}

template <bool Careful, class Pass, class ScratchpadType, class Reader>
__device__ __forceinline__ AtomSums<Pass> sumList(const Pass& pass,
                                                  const ScratchpadType& scratchpad,
                                                  const TileAtoms& tile, const ListView& lists,
                                                  const Assignment& task, const Reader& reader) {
  const int own = min(task.own(), tile.ownCount - 1);
  const int whole = lists.counts[tile.firstOwn + own];
  const Slot slot{tile.ownSlots[own]};
  const uint2* groups =
      lists.groups + (std::size_t{lists.stride} * task.sharer() + tile.firstOwn + own);
  const int start = task.sharer() * groupEntries;
  uint2 next{};
  if (start < leastEntries || start < whole) next = __ldcs(groups);
  const int turn = groupEntries << task.sharerBits;
  const unsigned stride = lists.stride << task.sharerBits;
  const auto mine = scratchpad.get(slot);

  AtomSums<Pass> atom;
  int left = task.own() == own ? whole - start : 0;
  // Pairs are added two at a time, and each brings a bias that is taken off here.
  const int fullTurns = max(left, 0) >> task.sharerBits >> 2;
  const int added =
      fullTurns * groupEntries + (min(max(left, 0) & (turn - 1), groupEntries) + 1) / 2 * 2;
#pragma unroll
  for (int sum = 1; sum < Pass::sumCount; ++sum) atom.sums[sum] -= added * pass.bias(sum);
#pragma unroll 1
  for (; left > 0; left -= turn) {
    const uint2 group = next;
    groups += stride;
    if (left > turn) next = __ldcs(groups);
    addPairs<Careful>(pass, scratchpad, mine, group.x, left, reader, atom);
    if (left > 2) addPairs<Careful>(pass, scratchpad, mine, group.y, left - 2, reader, atom);
  }
  return atom;
}

/// Several loads from each thread are under way at once. The first of them do not wait for the
/// block to be done with the tile before, nor for `beforeAtoms`. A tag outside the safe zone sets
/// `careful`.
template <class Pass, class ScratchpadType, class Wait>
__device__ __forceinline__ void loadTile(const Pass& pass, const AtomView& atoms,
                                         const TileView& tiles, const TileAtoms& tile,
                                         const ListView& lists, const PassLayout& layout,
                                         const ScratchpadType& scratchpad, bool& careful,
                                         const Wait& beforeAtoms) {
  using Real = typename Pass::Real;
  constexpr int batch = (768 < passThreads<Pass> ? 3 : 5) * (isDouble<Real> ? 1 : 2);
  constexpr std::uint32_t unshifted = ~0U;
  const auto firstImage = tiles.images.sources != nullptr ? std::uint32_t(tiles.ownedAtoms) : ~0U;
  GhostSource sources[batch];
  const auto findSources = [&](int first) {
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      const int slot = first + k * blockDim.x;
      sources[k] = {slot < tile.loadedCount ? tile.loaded[slot] : 0, unshifted};
    }
#pragma unroll
    for (GhostSource& source : sources) {
      if (source.atom >= firstImage) source = tiles.images.sources[source.atom - firstImage];
    }
  };
  findSources(threadIdx.x);
  for (int own = 4 * threadIdx.x; own < tile.ownCount; own += 4 * blockDim.x) {
    prefetch(lists.groups + tile.firstOwn + own);
    prefetch(lists.counts + tile.firstOwn + own);
    prefetch(tile.ownSlots + own);
  }
  beforeAtoms();
  __syncthreads();
  for (int first = threadIdx.x; first < tile.loadedCount;) {
    Vec3 positions[batch];
    Real tags[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      positions[k] = atoms.position[sources[k].atom];
      tags[k] = pass.tag(atoms, sources[k].atom);
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      const int slot = first + k * blockDim.x;
      if (sources[k].link != unshifted)
        positions[k] = positions[k] + tiles.images.shifts[sources[k].link];
      if (slot >= tile.loadedCount) continue;
      scratchpad.put({unsigned(slot)}, Site<Real>::at(positions[k], tags[k]));
      if constexpr (Pass::checksTerms && Pass::readsTags) {
        if (!(magnitude(tags[k]) <= static_cast<Real>(layout.zone.largestTag))) careful = true;
      }
    }
    if ((first += batch * blockDim.x) < tile.loadedCount) findSources(first);
  }
  __syncthreads();
}

template <bool OnChip, class Pass, class ScratchpadType>
__device__ __forceinline__ void sumAtoms(const Pass& pass, const AtomView& atoms,
                                         const TileAtoms& tile, const ListView& lists,
                                         const PassLayout& layout, const ScratchpadType& scratchpad,
                                         const BandReader<TableOf<Pass>>& bands, bool careful,
                                         Assignment task, const std::uint32_t& receiptStamp) {
  // A term out of range reaches the other lanes in the count, above the bits of a receipt.
  constexpr float outOfRange = 0x1p16F;
  AtomSums<Pass> atom;
  using TableType = TableOf<Pass>;
  const DirectReader<TableType> whole{pass.table()};
  careful = careful || !OnChip;  // which is too rare to be worth a fast way
  if constexpr (OnChip) {
    if (!careful) {
      if constexpr (TableType::span == 0) {
        atom = sumList<false>(pass, scratchpad, tile, lists, task, whole);
      } else if (layout.table.isWhole()) {
        atom = sumList<false>(pass, scratchpad, tile, lists, task, bands);
      } else {
        atom = sumList<false>(pass, scratchpad, tile, lists, task, SplitTable<TableType>{bands});
      }
    }
  }
  if (careful || atom.closest <= layout.zone.closestKey) {
    atom = sumList<true>(pass, scratchpad, tile, lists, task.recomputed(), whole);
    if constexpr (Pass::checksTerms) atom.pairs += atom.inRange ? 0 : outOfRange;
  }
  task = task.recomputed();
  for (int offset = task.atomsPerWarp(); offset < 32; offset *= 2) {
#pragma unroll
    for (int sum = 1; sum < Pass::sumCount; ++sum)
      atom.sums[sum] += __shfl_xor_sync(~0U, atom.sums[sum], offset);
    atom.pairs += __shfl_xor_sync(~0U, atom.pairs, offset);
  }
  if (task.own() < tile.ownCount && task.sharer() == 0) {
    atom.sums[0] = __float2int_rz(-atom.pairs);
    pass.finish(atoms, tile.loaded[tile.ownSlots[task.own()]], atom.sums,
                !Pass::checksTerms || atom.pairs < outOfRange, receiptStamp);
  }
}

/// Out of line, so that it takes none of the pass's registers.
__device__ __noinline__ inline void judge(BatchRecord* batch) { Judging{batch}(); }

/// `order` is as in tile_order.cuh. `tickets` is 0 before and after.
template <class Pass, bool OnChip>
__global__ void __launch_bounds__(passThreads<Pass>, 1)
    sumTiles(TimeStamp stamp, const __grid_constant__ Pass pass,
             const __grid_constant__ TileView tiles, TileRange range, const int* order,
             const __grid_constant__ AtomView atoms, ListView lists, PassLayout layout,
             unsigned* tickets, PassStep step) {
  extern __shared__ float4 shared[];
  // The tile in hand, the next, and the one being drawn. One without a list of atoms ends the
  // queue.
  __shared__ TileAtoms queue[3];
  __shared__ bool careful;            // once set, it stays so
  __shared__ std::uint32_t stampNow;  // to spare the inner loop a register

  const std::size_t scratchpadBytes = std::size_t(layout.slots) * Scratchpad<Pass>::slotBytes;
  auto* const memory = reinterpret_cast<std::byte*>(shared);
  const Scratchpad<Pass, OnChip> scratchpad(
      OnChip ? memory : layout.spill + blockIdx.x * scratchpadBytes, layout.slots);
  const BandReader<TableOf<Pass>> bands(memory + scratchpadBytes, layout.table);
  if constexpr (OnChip) loadTable(pass.table(), layout.table, memory + scratchpadBytes);
  const unsigned count = range.end - range.first;
  const auto tileAt = [&](unsigned place) {
    if (place >= count) return TileAtoms{};
    return tiles.atomsOf(order != nullptr ? order[range.first + place] : range.first + place);
  };

  const TileAtoms firstTile = tileAt(dealtTile(0));
  if (threadIdx.x == 0) queue[0] = firstTile;
  if (threadIdx.x == 0) careful = false;
  if (threadIdx.x == 32) queue[1] = tileAt(dealtTile(1));
  // Tables, tiles and lists are older than the kernel before this one, so only the atoms wait for
  // it.
  loadTile(pass, atoms, tiles, firstTile, lists, layout, scratchpad, careful, [&] {
    awaitKernelBefore();
    bookTime(stamp);
    step.stamp = step.stampNow();
  });
  if (step.stamp == 0) return;
  if (threadIdx.x == 0) stampNow = step.stamp;
  __syncthreads();
  if (step.judges && blockIdx.x == 0 && threadIdx.x == blockDim.x - 1) judge(step.batch);
  for (int turn = 0;; turn = (turn + 1) % 3) {
    const TileAtoms& tile = queue[turn];
    if (threadIdx.x >= blockDim.x - 64) {  // warps that have the least to do
      const TileAtoms& next = queue[(turn + 1) % 3];
      for (int slot = 32 * (threadIdx.x % 64); slot < next.loadedCount; slot += 32 * 64)
        prefetch(next.loaded + slot);
    }
    for (Assignment task(0, tile.ownCount); task.warpsFirst() < tile.ownCount;
         task = {task.end(), tile.ownCount}) {
      sumAtoms<OnChip>(pass, atoms, tile, lists, layout, scratchpad, bands,
                       Pass::checksTerms && Pass::readsTags && careful, task, stampNow);
    }
    const TileAtoms next = queue[(turn + 1) % 3];
    if (next.loaded == nullptr) return;
    if (threadIdx.x == blockDim.x - 1) {  // whose warp has the least to do
      queue[(turn + 2) % 3] = tileAt(drawnTile(tickets, count));
    }
    loadTile(pass, atoms, tiles, next, lists, layout, scratchpad, careful, [] {});
  }
}

}  // namespace comd::cuda::full
