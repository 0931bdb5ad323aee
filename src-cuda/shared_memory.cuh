// How a pass keeps its table and a tile's sites in shared memory, so that the lanes of a warp do
// not meet in a bank.
#pragma once

#include "neighbor_lists.cuh"

namespace comd::cuda {

/// Where a pass keeps its table and stage.
struct PassLayout {
  /// Shared memory holds each section from `firstInterval` to the end, in `copies`
  /// interleaved copies so that lanes do not meet in a bank. There may be none.
  int firstInterval = 0;
  int copies = 0;
  /// Of the SafeZone. An atom with a pair outside it is done again, from the whole table in global
  /// memory and with each term checked.
  double closestSquared = 0, largestTag = 0;
  int tableBytes = 0;
  int stageSites = 0;
  std::byte* spill = nullptr;  // takes the blocks' stages if shared memory cannot

  template <class TableType>
  __host__ __device__ TableType partOf(TableType table) const {
    table.intervals -= firstInterval;
    return table;
  }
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
        last_(part.intervals - 1) {}

  __device__ auto operator()(int section, int interval) const {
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

 private:
  const std::byte* cells_;
  unsigned cellBytes_, sectionBytes_;
  int first_, last_;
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

/// Copies the part of the table that `layout` names into shared memory. Each cell is loaded once,
/// and neighbouring lanes start on different copies of theirs.
template <class TableType>
__device__ void stageTable(const TableType& table, const PassLayout& layout,
                           TableCell<TableType>* cells) {
  const auto* source = reinterpret_cast<const TableCell<TableType>*>(table.numbers) +
                       layout.firstInterval * TableType::stride;
  const int length = layout.partOf(table).cellsPerSection();
#pragma unroll 4
  for (int k = threadIdx.x; k < table.sections * length; k += blockDim.x) {
    const TableCell<TableType> cell = source[k / length * table.cellsPerSection() + k % length];
    for (int copy = 0; copy < layout.copies; ++copy) {
      cells[k * layout.copies + ((k + copy) & (layout.copies - 1))] = cell;
    }
  }
}

}  // namespace comd::cuda
