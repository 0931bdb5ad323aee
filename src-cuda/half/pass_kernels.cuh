// The kernels of a pass over half lists. One block lives on each multiprocessor, and takes tile
// after tile. Plainly:
//
//   for each tile                                                    sumTiles
//     copy its atoms and those of its half halo into the scratchpad  half/slot_atoms.cuh
//     add each listed pair to the sums of both its atoms             half/pair_sums.cuh
//     add the tile's sums to the rank's                              half/slot_atoms.cuh
//   for each own atom i                                              half/rank_sums.cuh
//     pass.finish(i, sums)
//
// What the inner loop reads and writes at random is in the block's shared memory:
//
//   | sites (scratchpad.cuh) | sums (half/tile_sums.cuh) | table (table_readers.cuh) |
#pragma once

#include "gpu_potential.cuh"
#include "half/pair_sums.cuh"
#include "half/slot_atoms.cuh"
#include "pass_step.cuh"

namespace comd::cuda::half {

/// Each thread more leaves them all fewer registers.
template <class Pass, Complete complete>
inline constexpr int passThreads = [] {
  if (!isDouble<typename Pass::Real>) return Pass::everyStep ? 1024 : 768;
  if (Pass::sumCount < 4) return 768;
  return Pass::everyStep && complete == Complete::all && !byKnots<TableOf<Pass>> ? 640 : 512;
}();

/// A force reads so many knots that it pays not to read any twice, even from a complete table.
template <class Pass, Complete complete>
using ReaderOf = std::conditional_t<complete == Complete::all &&
                                        !(byKnots<TableOf<Pass>> && Pass::readsSeparations),
                                    BandReader<TableOf<Pass>>, SplitTable<TableOf<Pass>, complete>>;

template <class Pass>
inline constexpr int slotBytes = Scratchpad<Pass>::slotBytes + TileSums<Pass>::slotBytes;

struct PassLayout {
  TableLayout table;
  ZoneLimits zone;
  int slots = 0;  // of the scratchpad
  /// If not, there are no sums or table in shared memory, and all pairs are added carefully.
  bool hasTileSums = true;
  RankSums sums;
  Progress* progress = nullptr;    // by block
  unsigned* rowsWalked = nullptr;  // by all blocks; 0 between passes
  bool climbs = false;             // all tiles come in one range, from the lowest z up
};

/// The atoms that a block finishes in one round (see Progress), and the threads that do so.
inline constexpr int finishThreads = 256;
/// Between two tiles those threads finish at most so many rounds. In return, each of their warps
/// walks so many rows fewer.
inline constexpr unsigned mostRounds = 8, finishingRows = 5;

/// `tickets` is 0 before and after.
template <class Pass, Complete complete>
__global__ void __launch_bounds__(passThreads<Pass, complete>, 1)
    sumTiles(TimeStamp stamp, const __grid_constant__ Pass pass, TileRange range,
             const __grid_constant__ AtomView atoms, const __grid_constant__ ListView lists,
             const __grid_constant__ PassLayout layout, unsigned* tickets, PassStep step) {
  constexpr int threads = passThreads<Pass, complete>, warps = threads / warpLanes;
  extern __shared__ float4 shared[];
  // A block takes one tile in each turn, and these two go by the turn, modulo 4. A tile without a
  // list of atoms ends the queue.
  __shared__ ListedTile queue[4];
  __shared__ std::uint32_t rounds[4];  // that this block may have finished by the end of a turn
  __shared__ unsigned rowsWalked;
  __shared__ std::uint32_t stampNow;  // to spare the inner loop a register

  auto* const memory = reinterpret_cast<std::byte*>(shared);
  const unsigned sumsAt = layout.slots * Scratchpad<Pass>::slotBytes,
                 tableAt = layout.slots * slotBytes<Pass>;
  const Scratchpad<Pass> scratchpad(memory, layout.slots);
  const TileSums<Pass> sums(memory + sumsAt, layout.slots);
  const ReaderOf<Pass, complete> reader{BandReader<TableOf<Pass>>(memory + tableAt, layout.table)};

  const unsigned count = range.end - range.first;
  const auto tileAt = [&](unsigned place) {
    return place < count ? lists.tiles[range.first + place] : ListedTile{};
  };
  if (threadIdx.x == 0) queue[0] = tileAt(dealtTile(0));
  if (threadIdx.x == 32) queue[1] = tileAt(dealtTile(1));
  if (threadIdx.x == 64) queue[3] = {};
  if (threadIdx.x < 4) rounds[threadIdx.x] = 0;
  if (threadIdx.x == 0) rowsWalked = 0;
  if (layout.hasTileSums) {
    loadTable(pass.table(), layout.table, memory + tableAt);
    for (unsigned k = sumsAt / 16 + threadIdx.x; k < tableAt / 16; k += threads) shared[k] = {};
  }
  __syncthreads();

  SlotAtoms<Pass, threads> leavers(queue[3]), arrivals(queue[0]);
  // Tables, tiles and lists are older than the kernel before this one, so only the atoms wait for
  // it.
  awaitKernelBefore();
  bookTime(stamp);
  if (threadIdx.x == 0) stampNow = step.stampNow();

  for (unsigned turn = 0;; ++turn) {
    const ListedTile& tile = queue[turn % 4];
    const auto myRows = [&] {
      return RowWalk::shareOf<warps, finishThreads / warpLanes>(lists, tile,
                                                                layout.climbs ? finishingRows : 0);
    };
    RowWalk rows = myRows();
    bool unsafe = arrivals.load(pass, atoms, scratchpad, layout.zone, [&] {
      __syncthreads();
      rows.start(lists, tile);
    });
    leavers.handOn(sums, layout.sums, layout.hasTileSums,
                   [&] { unsafe = __syncthreads_or(unsafe); });
    if (stampNow == 0) return;
    const std::uint32_t finished = rounds[(turn - 1) % 4];
    if (tile.loaded == nullptr) {
      if (threadIdx.x != 0) return;
      layout.progress[blockIdx.x].rounds = finished;
      atomicAdd(layout.rowsWalked, rowsWalked);
      return;
    }

    // Before its pairs, a warp may have a side task. The first ones finish atoms that no tile will
    // add to again. Of the rest, one draws the tile after next, one announces this block's
    // progress, one reads that of all blocks, and four prefetch the next tile.
    const ListedTile& next = queue[(turn + 1) % 4];
    leavers = arrivals;
    arrivals = SlotAtoms<Pass, threads>(next);
    const int sideTask = threadIdx.x / warpLanes - finishThreads / warpLanes;
    if (sideTask < 0) {
      for (std::uint32_t round = finished; round < rounds[turn % 4]; ++round) {
        const std::uint32_t i = (round * gridDim.x + blockIdx.x) * finishThreads + threadIdx.x;
        layout.sums.finish(pass, atoms, i, stampNow);
      }
    } else if (sideTask == 0 && threadIdx.x % warpLanes == 0) {
      rowsWalked += tile.rows;
      queue[(turn + 2) % 4] = tileAt(next.loaded == nullptr ? count : drawnTile(tickets, count));
    } else if (sideTask == 1 && layout.climbs && threadIdx.x % warpLanes == 0) {
      // The sums of the tile before are still on their way, but those of all earlier ones are in.
      // The last atom is left to `finishAtoms`.
      announce(layout.progress, min(queue[(turn - 1) % 4].atomsBelow, layout.sums.atoms - 1));
    } else if (sideTask == 2 && layout.climbs) {
      const std::uint32_t ready = completeAtoms(layout.progress) / (gridDim.x * finishThreads);
      if (threadIdx.x % warpLanes == 0)
        rounds[(turn + 1) % 4] = min(ready, rounds[turn % 4] + mostRounds);
    } else if (sideTask >= 3 && sideTask < 7) {
      prefetchTile<Pass>(atoms, next, threadIdx.x - finishThreads - 3 * warpLanes, 4 * warpLanes);
    }
    __syncwarp();

    // Without a safe way for any pair, all count as too close.
    const unsigned closestKey = unsafe || !layout.hasTileSums ? ~0U : layout.zone.closestKey;
    if (closestKey != ~0U &&
        !__any_sync(~0U, addSafePairs(pass, scratchpad, sums, reader, lists, rows,
                                      layout.zone.closestKey, step.measured)))
      continue;
    rows = myRows();
    rows.start(lists, tile);
    addUnsafePairs(pass, scratchpad, layout.sums, tile.loaded, lists, rows, closestKey,
                   step.measured);
  }
}

/// The atoms that so many `blocks` of `sumTiles` have left. Several blocks here follow each of
/// those. An atom's sums do not show which tiles have added to them, so the last atom gets its
/// receipt only if the pass has walked all the rows that there are.
template <class Pass>
__global__ void __launch_bounds__(finishThreads)
    finishAtoms(TimeStamp stamp, const __grid_constant__ Pass pass,
                const __grid_constant__ AtomView atoms, const __grid_constant__ RankSums sums,
                Progress* progress, unsigned blocks, unsigned* rowsWalked,
                const unsigned* rowsInAll, PassStep step) {
  awaitKernelBefore();
  bookTime(stamp);
  const std::uint32_t stampNow = step.stampNow();
  if (stampNow == 0) return;
  Progress& followed = progress[blockIdx.x % blocks];
  if (blockIdx.x < blocks && threadIdx.x == 0) followed.atomsBelow = 0;
  for (std::uint32_t i = (followed.rounds * blocks + blockIdx.x) * finishThreads + threadIdx.x;
       i < sums.atoms; i += gridDim.x * finishThreads) {
    const bool proven = i + 1 < sums.atoms || std::exchange(*rowsWalked, 0) == *rowsInAll;
    sums.finish(pass, atoms, i, proven ? stampNow : 0);
  }
}

}  // namespace comd::cuda::half
