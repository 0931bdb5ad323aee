// The kernel of every pass: one thread for each atom, over full lists.
//
// One block lives on each multiprocessor and keeps the table in shared memory. Its threads form
// teams, each working through tiles with a stage of its own, so that while one team waits for a
// tile to arrive the others compute.
#pragma once

#include "neighbor_lists.cuh"

namespace comd::cuda {

#ifndef PASS_THREADS
#define PASS_THREADS 1024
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
      : cells_(cells + (threadIdx.x & (copies - 1))),
        copies_(copies),
        first_(firstInterval),
        last_(part.intervals - 1),
        cellsPerSection_(part.cellsPerSection()) {}

  __device__ auto operator()(int section, int interval) {
    lowest_ = lesser(lowest_, interval - first_);
    const unsigned within = lesser<unsigned>(interval - first_, last_);
    const Cell* start =
        cells_ + (section * cellsPerSection_ + within * TableType::stride) * copies_;
    typename TableType::template Window<typename TableType::Real> window;
#pragma unroll
    for (int k = 0; k < TableType::span; ++k) {
      const Cell cell = start[k * copies_];
#pragma unroll
      for (int n = 0; n < TableType::width; ++n) window[k * TableType::width + n] = cell.numbers[n];
    }
    return window;
  }

  __device__ bool missed() const { return lowest_ < 0; }

 private:
  const Cell* cells_;
  unsigned copies_;
  int first_;
  unsigned last_, cellsPerSection_;
  int lowest_ = 0;
};

/// A tile's sites, as arrays of 16-byte pieces.
template <class Real, bool Tags>
struct Stage;

template <bool Tags>
struct Stage<float, Tags> {
  Site<float>* sites;

  __device__ Stage(std::byte* memory, int /*room*/)
      : sites(reinterpret_cast<Site<float>*>(memory)) {}
  __device__ void put(int slot, const Site<float>& site) const { sites[slot] = site; }
  __device__ Site<float> get(unsigned slot) const {
    const float4 words = reinterpret_cast<const float4*>(sites)[slot];
    return {words.x, words.y, words.z, words.w};
  }
};

/// Without tags z is stored twice. Eight-byte loads serve sixteen lanes at a time, and the two
/// halves of those take different copies.
template <bool Tags>
struct Stage<double, Tags> {
  double2 *front, *back;

  __device__ Stage(std::byte* memory, int room)
      : front(reinterpret_cast<double2*>(memory)), back(front + room) {}
  __device__ void put(int slot, const Site<double>& site) const {
    front[slot] = {site.x, site.y};
    back[slot] = {site.z, Tags ? site.tag : site.z};
  }
  __device__ Site<double> get(unsigned slot) const {
    const double2 xy = front[slot];
    if constexpr (Tags) {
      const double2 rest = back[slot];
      return {xy.x, xy.y, rest.x, rest.y};
    } else {
      return {xy.x, xy.y,
              reinterpret_cast<const double*>(back + slot)[threadIdx.x / bankClasses % 2], 0};
    }
  }
};

template <class Pass>
struct AtomSums {
  typename Pass::Sums sums{};
  bool inRange = true;
};

template <class Pass, class StageType, class Reader>
__device__ __forceinline__ AtomSums<Pass> sumList(const Pass& pass, const StageType& stage,
                                                  int slot, const uint2* groups, std::size_t stride,
                                                  int count, Reader& reader) {
  using Real = typename Pass::Real;
  const Site<Real> mine = stage.get(slot);
  AtomSums<Pass> atom;
  uint2 next = count > 0 ? __ldcs(groups) : uint2{};
#pragma unroll 1
  for (int left = count; left > 0; left -= groupEntries) {
    const unsigned entries[groupEntries] = {next.x & 0xffff, next.x >> 16, next.y & 0xffff,
                                            next.y >> 16};
    groups += stride;
    if (left > groupEntries) next = __ldcs(groups);
#pragma unroll
    for (int k = 0; k < groupEntries; ++k) {
      Pair<Real> pair = makePair(mine, stage.get(entries[k]));
      if (k >= left) pair.squared = 4096;  // beyond any cutoff
      const auto terms = pass.terms(pair, pass.potential.locate(pair.squared), reader);
#pragma unroll
      for (int sum = 0; sum < Pass::sumCount; ++sum) atom.sums[sum] += terms.mine[sum];
      atom.inRange &= terms.inRange;
    }
  }
  return atom;
}

/// Copies the part of the table that `layout` names into shared memory.
template <class TableType>
__device__ void stageTable(const TableType& table, const TableType& part, const PassLayout& layout,
                           TableCell<TableType>* cells) {
  const auto* source = reinterpret_cast<const TableCell<TableType>*>(table.numbers);
  const int copyBits = __ffs(layout.copies) - 1;
  const int length = part.cellsPerSection() * layout.copies;
  for (int section = 0; section < table.sections; ++section) {
    const auto* from =
        source + section * table.cellsPerSection() + layout.firstInterval * TableType::stride;
#pragma unroll 4
    for (int k = threadIdx.y * blockDim.x + threadIdx.x; k < length; k += blockDim.x * blockDim.y) {
      cells[section * length + k] = from[k >> copyBits];
    }
  }
}

__device__ inline void waitForTeam() {
  asm volatile("barrier.sync %0, %1;" ::"r"(threadIdx.y + 1), "r"(blockDim.x) : "memory");
}

/// threadIdx.y is the team. `tickets` is 0 before and after.
template <class Pass, bool OnChip>
__global__ void __launch_bounds__(passThreads, 1)
    sumTiles(TimeStamp stamp, const __grid_constant__ Pass pass,
             const __grid_constant__ TileView tiles, TileRange range,
             const __grid_constant__ AtomView atoms, ListView lists, PassLayout layout,
             unsigned* tickets) {
  stamp.record();
  using Real = typename Pass::Real;
  using TableType = decltype(pass.table());
  constexpr bool stagesTable = OnChip && TableType::span > 0;
  extern __shared__ float4 shared[];
  __shared__ int nextTile[mostTeams];

  TableType part = pass.table();
  part.intervals = layout.intervals;
  auto* tableCells = reinterpret_cast<TableCell<TableType>*>(shared);
  if (stagesTable && layout.copies > 0) stageTable(pass.table(), part, layout, tableCells);
  __syncthreads();

  const std::size_t stageBytes = layout.stageSites * sizeof(Site<Real>);
  std::byte* stages = OnChip ? reinterpret_cast<std::byte*>(shared) + layout.tableBytes
                             : layout.spill + blockIdx.x * blockDim.y * stageBytes;
  const Stage<Real, Pass::readsTags> stage(stages + threadIdx.y * stageBytes, layout.stageSites);

  for (int tile = range.first + threadIdx.y * gridDim.x + blockIdx.x; tile < range.end;) {
    unsigned ticket = 0;
    if (threadIdx.x == 0) ticket = atomicInc(tickets, range.end - range.first - 1);
    const TileAtoms members = tiles.atomsOf(tile);
#pragma unroll 3
    for (int slot = threadIdx.x; slot < members.stagedCount; slot += blockDim.x) {
      stage.put(slot, pass.site(atoms, members.staged[slot]));
    }
    waitForTeam();
    if (threadIdx.x == 0) nextTile[threadIdx.y] = range.first + gridDim.x * blockDim.y + ticket;

    for (int own = threadIdx.x; own < members.ownCount; own += blockDim.x) {
      const int slot = members.ownSlots[own];
      const uint2* groups = lists.groups + members.firstOwn + own;
      const int count = lists.counts[members.firstOwn + own];
      const std::uint32_t index = members.staged[slot];
      AtomSums<Pass> atom;
      bool done = false;
      if (stagesTable && layout.copies > 0) {
        TableReader<TableType> reader(tableCells, part, layout.firstInterval, layout.copies);
        atom = sumList(pass, stage, slot, groups, lists.stride, count, reader);
        done = !reader.missed();
      }
      if (!done) {
        TableReader<TableType> reader(pass.table());
        atom = sumList(pass, stage, slot, groups, lists.stride, count, reader);
      }
      pass.finish(atoms, index, atom.sums, atom.inRange);
    }
    waitForTeam();
    tile = nextTile[threadIdx.y];
  }
}

}  // namespace comd::cuda
