// The kernel of every pass: one thread for each atom, over full lists.
//
// One block lives on each multiprocessor and keeps the table in shared memory. Its threads form
// teams, each working through tiles with a stage of its own, so that while one team waits for a
// tile to arrive the others compute.
#pragma once

#include "neighbor_lists.cuh"

namespace comd::cuda {

#ifndef PASS_THREADS
#define PASS_THREADS 768
#endif
inline constexpr int passThreads = PASS_THREADS;
inline constexpr int mostTeams = 4;

/// Where a pass keeps its table and stages.
struct PassLayout {
  /// Shared memory holds `intervals` of each section, from `firstInterval` to the end, in `copies`
  /// interleaved copies so that lanes do not meet in a bank. An atom with a closer pair is done
  /// again from the whole table in global memory, as are all if there are no copies.
  int firstInterval = 0;
  int intervals = 0;
  int copies = 0;
  int tableBytes = 0;
  int stageSites = 0;
  std::byte* spill = nullptr;  // takes the stages if shared memory cannot
};

template <class TableType>
struct alignas(TableType::width * sizeof(typename TableType::Real)) TableCell {
  typename TableType::Real numbers[TableType::width];
};

template <class TableType>
class TableReader {
  using Cell = TableCell<TableType>;

 public:
  /// Of the whole table, where it lies.
  __device__ explicit TableReader(const TableType& table)
      : TableReader(reinterpret_cast<const Cell*>(table.numbers), table, 0, 1) {}
  /// `part` describes what `cells` holds.
  __device__ TableReader(const Cell* cells, const TableType& part, int firstInterval, int copies)
      : cells_(reinterpret_cast<const std::byte*>(cells + (threadIdx.x & (copies - 1)))),
        cellBytes_(copies * sizeof(Cell)),
        sectionBytes_(part.cellsPerSection() * cellBytes_),
        first_(firstInterval),
        last_(part.intervals - 1),
        lowest_(firstInterval) {}

  __device__ auto operator()(int section, int interval) {
    lowest_ = min(lowest_, interval);
    const unsigned within = __viaddmin_u32(interval, -first_, last_);
    const std::byte* start =
        cells_ + (section * sectionBytes_ + within * (TableType::stride * cellBytes_));
    typename TableType::template Window<typename TableType::Real> window;
#pragma unroll
    for (int k = 0; k < TableType::span; ++k) {
      const Cell cell = *reinterpret_cast<const Cell*>(start + k * cellBytes_);
#pragma unroll
      for (int n = 0; n < TableType::width; ++n) window[k * TableType::width + n] = cell.numbers[n];
    }
    return window;
  }

  __device__ bool missed() const { return lowest_ < first_; }

 private:
  const std::byte* cells_;
  unsigned cellBytes_, sectionBytes_;
  int first_, last_, lowest_;
};

/// A tile's sites, in 16-byte pieces, by `placeOf` their slots.
///
/// In double without tags, z is stored twice: 8-byte loads serve sixteen lanes at a time, and the
/// two halves of those take different copies.
template <class Real, bool Tags>
class Stage {
 public:
  static constexpr int pieces = sizeof(Site<Real>) / 16;

  __device__ explicit Stage(std::byte* memory) : pieces_(reinterpret_cast<Piece*>(memory)) {}

  __device__ void put(unsigned place, const Site<Real>& site) const {
    if constexpr (pieces == 1) {
      pieces_[place] = {site.x, site.y, site.z, site.tag};
    } else {
      pieces_[place] = {site.x, site.y};
      pieces_[place + bankClasses] = {site.z, Tags ? site.tag : site.z};
    }
  }

  __device__ Site<Real> get(unsigned place) const {
    const Piece* piece = pieces_ + place;
    const Piece front = *piece;
    if constexpr (pieces == 1) {
      return {front.x, front.y, front.z, front.w};
    } else if constexpr (Tags) {
      const Piece back = piece[bankClasses];
      return {front.x, front.y, back.x, back.y};
    } else {
      return {front.x, front.y, (&piece[bankClasses].x)[threadIdx.x / bankClasses % 2], 0};
    }
  }

 private:
  using Piece = std::conditional_t<pieces == 1, float4, double2>;
  Piece* pieces_;
};

#ifndef SHARE1
#define SHARE1 6
#define SHARE2 5
#endif
#ifndef BATCH
#define BATCH (PASS_THREADS > 768 ? 3 : 4)
#endif
#ifndef ILP
#define ILP 2
#endif

template <class Pass>
struct AtomSums {
  typename Pass::Sums sums{};
  bool inRange = true;
};

/// Which atom of a tile a lane works on. When a tile has too few atoms left for its team, 2 or 4
/// lanes share one, and take the groups of its list in turn.
struct Assignment {
  int first;       // the team's first atom in this round
  int sharerBits;  // 2^this lanes share an atom

  __device__ Assignment(int first, int ownCount) : first(first) {
    const int left = ownCount - first;
    sharerBits = 8 * left >= SHARE1 * blockDim.x ? 0 : 16 * left >= SHARE2 * blockDim.x ? 1 : 2;
  }
  __device__ int end() const { return first + (blockDim.x >> sharerBits); }
  __device__ int atomsPerWarp() const { return 32 >> sharerBits; }
  __device__ int warpsFirst() const { return first + threadIdx.x / 32 * atomsPerWarp(); }
  __device__ int own() const { return warpsFirst() + (threadIdx.x & (atomsPerWarp() - 1)); }
  __device__ int sharer() const { return threadIdx.x % 32 >> (5 - sharerBits); }

  /// The same, but the compiler cannot tell. It then works out again whatever depends on it, and
  /// leaves the inner loop the registers.
  __device__ Assignment afresh() const {
    Assignment copy = *this;
    asm volatile("" : "+r"(copy.first), "+r"(copy.sharerBits)::"memory");
    return copy;
  }
};

/// Adds two pairs. They go through each stage together, so that their chains of dependent
/// operations overlap. `live` counts the entries that are in the list.
template <class Pass, class StageType, class Reader, class Real>
__device__ __forceinline__ void addPairs(const Pass& pass, const StageType& stage,
                                         const Site<Real>& mine, const unsigned* words, int live,
                                         Reader& reader, AtomSums<Pass>& atom) {
  Pair<Real> pairs[ILP];
  Radial<Real> radials[ILP];
#pragma unroll
  for (int k = 0; k < ILP; ++k)
    pairs[k] = makePair(mine, stage.get(__byte_perm(words[k / 2], 0, k % 2 ? 0x4432 : 0x4410)));
#pragma unroll
  for (int k = 0; k < ILP; ++k) radials[k] = pass.potential.locate(pairs[k].squared);
#pragma unroll
  for (int k = 0; k < ILP; ++k) {
    const bool inside = (k < live) & (pairs[k].squared <= pass.potential.cutoffSquared);
    const auto terms = pass.terms(pairs[k], radials[k], inside, reader);
#pragma unroll
    for (int sum = 0; sum < Pass::sumCount; ++sum) atom.sums[sum] += terms.mine[sum];
    atom.inRange &= terms.inRange;
  }
}

template <class Pass, class StageType, class Reader>
__device__ __forceinline__ AtomSums<Pass> sumList(const Pass& pass, const StageType& stage,
                                                  const TileAtoms& tile, const ListView& lists,
                                                  const Assignment& task, Reader& reader) {
  const int own = min(task.own(), tile.ownCount - 1);
  const int whole = lists.counts[tile.firstOwn + own];
  const unsigned place = placeOf(tile.ownSlots[own], stage.pieces);
  const uint2* groups =
      lists.groups + (std::size_t{lists.stride} * task.sharer() + tile.firstOwn + own);
  uint2 next = __ldcs(groups);
  const int turn = groupEntries << task.sharerBits;
  const unsigned stride = lists.stride << task.sharerBits;
  const auto mine = stage.get(place);

  AtomSums<Pass> atom;
#pragma unroll 1
  for (int left = task.own() == own ? whole - task.sharer() * groupEntries : 0; left > 0;
       left -= turn) {
    const unsigned words[2] = {next.x, next.y};
    groups += stride;
    if (left > turn) next = __ldcs(groups);
    addPairs(pass, stage, mine, words, left, reader, atom);
    if (left > 2) addPairs(pass, stage, mine, words + 1, left - 2, reader, atom);
  }
  return atom;
}

__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Several loads from each thread are under way at once. `wait` comes before the first store.
template <class Pass, class StageType, class Wait>
__device__ __forceinline__ void stageTile(const Pass& pass, const AtomView& atoms,
                                          const TileAtoms& tile, const ListView& lists,
                                          const StageType& stage, const Wait& wait) {
  constexpr int batch = BATCH * (3 - StageType::pieces);
  const auto indexAt = [&](int slot) { return slot < tile.stagedCount ? tile.staged[slot] : 0; };
  std::uint32_t indices[batch];
#pragma unroll
  for (int k = 0; k < batch; ++k) indices[k] = indexAt(threadIdx.x + k * blockDim.x);
  for (int own = 4 * threadIdx.x; own < tile.ownCount; own += 4 * blockDim.x) {
    prefetch(lists.groups + tile.firstOwn + own);
    prefetch(lists.counts + tile.firstOwn + own);
    prefetch(tile.ownSlots + own);
  }
  wait();
  for (int first = threadIdx.x; first < tile.stagedCount; first += batch * blockDim.x) {
    Site<typename Pass::Real> sites[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      sites[k] = pass.site(atoms, indices[k]);
      indices[k] = indexAt(first + (batch + k) * blockDim.x);
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      const int slot = first + k * blockDim.x;
      if (slot < tile.stagedCount) stage.put(placeOf(slot, StageType::pieces), sites[k]);
    }
  }
}

/// Copies the part of the table that `layout` names into shared memory. Each cell is loaded once,
/// and neighbouring lanes start on different copies of theirs.
template <class TableType>
__device__ void stageTable(const TableType& table, const TableType& part, const PassLayout& layout,
                           TableCell<TableType>* cells) {
  const auto* source = reinterpret_cast<const TableCell<TableType>*>(table.numbers) +
                       layout.firstInterval * TableType::stride;
  const int length = part.cellsPerSection();
#pragma unroll 4
  for (int k = threadIdx.y * blockDim.x + threadIdx.x; k < table.sections * length;
       k += blockDim.x * blockDim.y) {
    const TableCell<TableType> cell = source[k / length * table.cellsPerSection() + k % length];
    for (int copy = 0; copy < layout.copies; ++copy) {
      cells[k * layout.copies + ((k + copy) & (layout.copies - 1))] = cell;
    }
  }
}

__device__ inline void waitForTeam() {
  asm volatile("barrier.sync %0, %1;" ::"r"(threadIdx.y + 1), "r"(blockDim.x) : "memory");
}

template <class Pass, class StageType, class TableType>
__device__ __forceinline__ void sumAtoms(const Pass& pass, const AtomView& atoms,
                                         const TileAtoms& tile, const ListView& lists,
                                         const PassLayout& layout, const StageType& stage,
                                         const TableCell<TableType>* tableCells, Assignment task) {
  AtomSums<Pass> atom;
  bool done = false;
  if (tableCells != nullptr) {
    TableType part = pass.table();
    part.intervals = layout.intervals;
    TableReader<TableType> reader(tableCells, part, layout.firstInterval, layout.copies);
    atom = sumList(pass, stage, tile, lists, task, reader);
    done = !reader.missed();
  }
  if (!done) {
    TableReader<TableType> reader(pass.table());
    atom = sumList(pass, stage, tile, lists, task.afresh(), reader);
  }
  task = task.afresh();
  for (int offset = task.atomsPerWarp(); offset < 32; offset *= 2) {
#pragma unroll
    for (auto& sum : atom.sums) sum += __shfl_xor_sync(~0U, sum, offset);
    atom.inRange &= __shfl_xor_sync(~0U, atom.inRange, offset);
  }
  if (task.own() < tile.ownCount && task.sharer() == 0) {
    pass.finish(atoms, tile.staged[tile.ownSlots[task.own()]], atom.sums, atom.inRange);
  }
}

/// threadIdx.y is the team. `tickets` is 0 before and after.
template <class Pass, bool OnChip>
__global__ void __launch_bounds__(passThreads, 1)
    sumTiles(TimeStamp stamp, const __grid_constant__ Pass pass,
             const __grid_constant__ TileView tiles, TileRange range,
             const __grid_constant__ AtomView atoms, ListView lists, PassLayout layout,
             unsigned* tickets) {
  using Real = typename Pass::Real;
  using TableType = decltype(pass.table());
  extern __shared__ float4 shared[];
  // A team's tiles: the one in hand, the next, and the one being drawn. One with no stage ends it.
  __shared__ TileAtoms queues[mostTeams][3];

  TableCell<TableType>* tableCells = nullptr;
  if (OnChip && TableType::span > 0 && layout.copies > 0) {
    tableCells = reinterpret_cast<TableCell<TableType>*>(shared);
    TableType part = pass.table();
    part.intervals = layout.intervals;
    stageTable(pass.table(), part, layout, tableCells);
  }
  stamp.begin();
  const unsigned stageBytes = layout.stageSites * sizeof(Site<Real>);
  std::byte* stages = OnChip ? reinterpret_cast<std::byte*>(shared) + layout.tableBytes
                             : layout.spill + std::size_t{blockIdx.x} * blockDim.y * stageBytes;
  const Stage<Real, Pass::readsTags> stage(stages + threadIdx.y * stageBytes);
  TileAtoms* queue = queues[threadIdx.y];
  const int teams = gridDim.x * blockDim.y;
  const auto tileAt = [&](int place) {
    return place < range.end - range.first ? tiles.atomsOf(range.first + place) : TileAtoms{};
  };

  // The first two tiles are dealt; the later ones go to whichever team asks first.
  const int team = threadIdx.y * gridDim.x + blockIdx.x;
  const TileAtoms firstTile = tileAt(team);
  if (threadIdx.x == 0) queue[0] = firstTile;
  if (threadIdx.x == 32) queue[1] = tileAt(teams + team);
  stageTile(pass, atoms, firstTile, lists, stage, [] {});
  __syncthreads();

  for (int turn = 0; queue[turn].staged != nullptr; turn = (turn + 1) % 3) {
    const TileAtoms& tile = queue[turn];
    for (Assignment task(0, tile.ownCount); task.warpsFirst() < tile.ownCount;
         task = {task.end(), tile.ownCount}) {
      sumAtoms(pass, atoms, tile, lists, layout, stage, tableCells, task);
    }
    const TileAtoms next = queue[(turn + 1) % 3];
    if (next.staged == nullptr) break;
    if (threadIdx.x == blockDim.x - 1) {  // whose warp has the least to do
      queue[(turn + 2) % 3] =
          tileAt(2 * teams + atomicInc(tickets, range.end - range.first - teams - 1));
    }
    stageTile(pass, atoms, next, lists, stage, [] { waitForTeam(); });
    waitForTeam();
  }
}

}  // namespace comd::cuda
