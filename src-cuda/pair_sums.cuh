// The kernel of every pass: one thread for each atom, over full lists. Plainly:
//
//   for each tile                                                   sumTiles
//     copy its atoms and those around it into stage[slot]           stageTile
//     for each own atom i, on a thread of its own                   sumAtoms
//       for each slot j in i's list                                 sumList
//         sums += pass.terms(makePair(stage[i], stage[j]), ...)     addPairs
//       pass.finish(i, sums)
//
// Each pair is computed twice, once from each side, so no thread writes to another's atom.
//
// One block lives on each multiprocessor, and takes tile after tile. What the inner loop reads at
// random is in the block's shared memory (shared_memory.cuh):
//
//   | the table, in up to 8 or 16 interleaved copies | the stage: x y z tag, for each slot |
//
// The lists stay in global memory, as groups of four 16-bit entries. Neighbouring threads read
// neighbouring groups, so a warp's loads coalesce (neighbor_lists.cuh):
//
//                thread 0   thread 1   thread 2   ...
//   group 0      j j j j    j j j j    j j j j
//   group 1      j j j j    j j j j    j j j j
//   group 2      j j        j j j j    j
//
// An atom is first summed the fast way: from the part of the table that is in shared memory, with
// no check on the range of its terms. That is sound inside the SafeZone (physics/safe_zone.hpp).
// The rare atom with a pair outside it is summed again, `Careful`ly, from the whole table.
#pragma once

#include "batch_record.cuh"
#include "shared_memory.cuh"

namespace comd::cuda {

/// A pass in double with four sums and a table, or seven, needs more registers than 1,024 threads
/// get. So does forming cubics from their knots.
template <class Pass>
inline constexpr int passThreads = [] {
  if (!isDouble<typename Pass::Real>) return 1024;
  constexpr bool knots = byKnots<decltype(std::declval<Pass>().table())>;
  if (Pass::sumCount >= (Pass::readsTags ? 4 : 7)) return knots ? 512 : 640;
  return knots ? 768 : 1024;
}();

/// An integer that never falls as r² grows. One instruction finds the least of three.
__device__ inline unsigned rankOf(double squared) { return highWord(squared); }
__device__ inline unsigned rankOf(float squared) { return bitsOf(squared); }

template <class Pass>
struct AtomSums {
  typename Pass::Sums sums{};  // but for the first
  float pairs = 0;             // a float is counted up in one instruction, an integer in two
  bool inRange = true;         // the checked terms are
  unsigned closest = ~0U;      // as `rankOf` the least r²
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

/// Adds the two pairs in `word`, of which the first `live` are in the list. They go through each
/// stage together, so that their chains of dependent operations overlap. The sums keep their bias.
template <bool Careful, class Pass, class StageType, class Reader, class Real>
__device__ __forceinline__ void addPairs(const Pass& pass, const StageType& stage,
                                         const Site<Real>& mine, unsigned word, int live,
                                         Reader& reader, AtomSums<Pass>& atom) {
  const Pair<Real> first = makePair(mine, stage.get(__byte_perm(word, 0, 0x4410)));
  const Pair<Real> second = makePair(mine, stage.get(__byte_perm(word, 0, 0x4432)));
  const Radial<Real> firstRadial = pass.potential.locate(first.squared);
  const Radial<Real> secondRadial = pass.potential.locate(second.squared);
  const Real cutoff = pass.potential.cutoffSquared;
  const bool firstInside = first.squared <= cutoff;
  const bool secondInside = (live > 1) & (second.squared <= cutoff);
  const auto a = pass.terms(first, firstRadial, firstInside, reader);
  const auto b = pass.terms(second, secondRadial, secondInside, reader);
#pragma unroll
  for (int sum = 1; sum < Pass::sumCount; ++sum) {
    atom.sums[sum] += (a.mine[sum] + pass.bias(sum)) + (b.mine[sum] + pass.bias(sum));
  }
  if (Pass::countsPairs && firstInside) atom.pairs += 1;
  if (Pass::countsPairs && secondInside) atom.pairs += 1;
  if constexpr (!Careful) {
    atom.closest = __vimin3_u32(atom.closest, rankOf(first.squared), rankOf(second.squared));
  } else if constexpr (Pass::checksTerms) {
    if (!pass.allows(a.checked, first.squared) || !pass.allows(b.checked, second.squared))
      atom.inRange = false;
  }
}

template <bool Careful, class Pass, class StageType, class Reader>
__device__ __forceinline__ AtomSums<Pass> sumList(const Pass& pass, const StageType& stage,
                                                  const TileAtoms& tile, const ListView& lists,
                                                  const Assignment& task, Reader& reader) {
  const int own = min(task.own(), tile.ownCount - 1);
  const int whole = lists.counts[tile.firstOwn + own];
  const unsigned place = placeOf(tile.ownSlots[own], stage.pieces);
  const uint2* groups =
      lists.groups + (std::size_t{lists.stride} * task.sharer() + tile.firstOwn + own);
  const int start = task.sharer() * groupEntries;
  uint2 next{};
  if (start < leastEntries || start < whole) next = __ldcs(groups);
  const int turn = groupEntries << task.sharerBits;
  const unsigned stride = lists.stride << task.sharerBits;
  const auto mine = stage.get(place);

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
    addPairs<Careful>(pass, stage, mine, group.x, left, reader, atom);
    if (left > 2) addPairs<Careful>(pass, stage, mine, group.y, left - 2, reader, atom);
  }
  return atom;
}

__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Several loads from each thread are under way at once. The first of them do not wait for the
/// block to be done with the tile before, nor for `beforeAtoms`. A tag outside the safe zone sets
/// `careful`.
template <class Pass, class StageType, class Wait>
__device__ __forceinline__ void stageTile(const Pass& pass, const AtomView& atoms,
                                          const TileView& tiles, const TileAtoms& tile,
                                          const ListView& lists, const PassLayout& layout,
                                          const StageType& stage, bool& careful,
                                          const Wait& beforeAtoms) {
  using Real = typename Pass::Real;
  constexpr int batch = (768 < passThreads<Pass> ? 3 : 5) * (3 - StageType::pieces);
  constexpr std::uint32_t unshifted = ~0U;
  const auto firstImage = tiles.images.sources != nullptr ? std::uint32_t(tiles.ownedAtoms) : ~0U;
  GhostSource sources[batch];
  const auto findSources = [&](int first) {
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      const int slot = first + k * blockDim.x;
      sources[k] = {slot < tile.stagedCount ? tile.staged[slot] : 0, unshifted};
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
  for (int first = threadIdx.x; first < tile.stagedCount;) {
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
      if (slot < tile.stagedCount)
        stage.put(placeOf(slot, StageType::pieces), Site<Real>::at(positions[k], tags[k]));
      if constexpr (Pass::checksTerms && Pass::readsTags) {
        if (!(magnitude(tags[k]) <= static_cast<Real>(layout.largestTag))) careful = true;
      }
    }
    if ((first += batch * blockDim.x) < tile.stagedCount) findSources(first);
  }
  __syncthreads();
}

template <bool OnChip, class Pass, class StageType, class TableType>
__device__ __forceinline__ void sumAtoms(const Pass& pass, const AtomView& atoms,
                                         const TileAtoms& tile, const ListView& lists,
                                         const PassLayout& layout, const StageType& stage,
                                         const TableCell<TableType>* tableCells, bool careful,
                                         Assignment task, const std::uint32_t& receiptStamp) {
  // A term out of range reaches the other lanes in the count, above the bits of a receipt.
  constexpr float outOfRange = 0x1p16F;
  AtomSums<Pass> atom;
  bool done = false;
  if (!careful && ((OnChip && layout.complete) || TableType::span == 0)) {
    const BandReader<TableType> reader(tableCells, layout);
    atom = sumList<false>(pass, stage, tile, lists, task, reader);
    done = atom.closest > rankOf(static_cast<typename Pass::Real>(layout.closestSquared));
  }
  if (!done) {
    const WholeReader<TableType, OnChip> reader(pass.table(), tableCells, layout);
    atom = sumList<true>(pass, stage, tile, lists, task.recomputed(), reader);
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
    pass.finish(atoms, tile.staged[tile.ownSlots[task.own()]], atom.sums,
                !Pass::checksTerms || atom.pairs < outOfRange, receiptStamp);
  }
}

/// As in a PassRequest.
struct PassStep {
  std::uint32_t stamp;
  BatchRecord* batch;
  bool judges;
};

/// Out of line, so that it takes none of the pass's registers.
__device__ __noinline__ inline void judge(BatchRecord* batch) { Judging{batch}(); }

/// `order` is as in tile_order.cuh. `tickets` is 0 before and after.
template <class Pass, bool OnChip>
__global__ void __launch_bounds__(passThreads<Pass>, 1)
    sumTiles(TimeStamp stamp, const __grid_constant__ Pass pass,
             const __grid_constant__ TileView tiles, TileRange range, const int* order,
             const __grid_constant__ AtomView atoms, ListView lists, PassLayout layout,
             unsigned* tickets, PassStep step) {
  using Real = typename Pass::Real;
  using TableType = decltype(pass.table());
  extern __shared__ float4 shared[];
  // The tile in hand, the next, and the one being drawn. One without a list of atoms ends the
  // queue.
  __shared__ TileAtoms queue[3];
  __shared__ bool careful;            // once set, it stays so
  __shared__ std::uint32_t stampNow;  // to spare the inner loop a register

  auto* const tableCells = reinterpret_cast<TableCell<TableType>*>(shared);
  if constexpr (OnChip && TableType::span > 0) {
    stageBand(pass.table(), layout.densities, layout.copies, tableCells);
    stageBand(pass.table(), layout.pairFunctions, layout.copies, tableCells);
  }
  const Stage<Real, Pass::readsTags> stage(
      OnChip ? reinterpret_cast<std::byte*>(shared) + layout.tableBytes
             : layout.spill + std::size_t{blockIdx.x} * layout.stageSites * sizeof(Site<Real>));
  const unsigned count = range.end - range.first;
  const auto tileAt = [&](unsigned place) {
    if (place >= count) return TileAtoms{};
    return tiles.atomsOf(order != nullptr ? order[range.first + place] : range.first + place);
  };

  // The first two tiles are dealt, there and back; the later ones go to whichever block asks first.
  const TileAtoms firstTile = tileAt(blockIdx.x);
  if (threadIdx.x == 0) queue[0] = firstTile;
  if (threadIdx.x == 0) careful = false;
  if (threadIdx.x == 32) queue[1] = tileAt(2 * gridDim.x - 1 - blockIdx.x);
  // Tables, tiles and lists are older than the kernel before this one, so only the atoms wait for
  // it.
  stageTile(pass, atoms, tiles, firstTile, lists, layout, stage, careful, [&] {
    stamp.begin();
    if (step.batch != nullptr) step.stamp = step.batch->passStamp;
  });
  if (step.stamp == 0) return;
  if (threadIdx.x == 0) stampNow = step.stamp;
  __syncthreads();
  if (step.judges && blockIdx.x == 0 && threadIdx.x == blockDim.x - 1) judge(step.batch);
  for (int turn = 0;; turn = (turn + 1) % 3) {
    const TileAtoms& tile = queue[turn];
    if (threadIdx.x >= blockDim.x - 64) {  // warps that have the least to do
      const TileAtoms& next = queue[(turn + 1) % 3];
      for (int slot = 32 * (threadIdx.x % 64); slot < next.stagedCount; slot += 32 * 64)
        prefetch(next.staged + slot);
    }
    for (Assignment task(0, tile.ownCount); task.warpsFirst() < tile.ownCount;
         task = {task.end(), tile.ownCount}) {
      sumAtoms<OnChip>(pass, atoms, tile, lists, layout, stage, tableCells,
                       Pass::checksTerms && Pass::readsTags && careful, task, stampNow);
    }
    const TileAtoms next = queue[(turn + 1) % 3];
    if (next.staged == nullptr) return;
    if (threadIdx.x == blockDim.x - 1) {  // whose warp has the least to do
      queue[(turn + 2) % 3] = tileAt(2 * gridDim.x + atomicInc(tickets, count - gridDim.x - 1));
    }
    stageTile(pass, atoms, tiles, next, lists, layout, stage, careful, [] {});
  }
}

}  // namespace comd::cuda
