// How a pass keeps its table and a tile's sites in shared memory, so that the lanes of a warp do
// not meet in a bank.
#pragma once

#include <climits>

#include "neighbor_lists.cuh"

namespace comd::cuda {

template <class TableType>
struct alignas(TableType::width * sizeof(typename TableType::Real)) TableCell {
  typename TableType::Real numbers[TableType::width];
};

/// Of such a table, shared memory holds only the knots, which is half of it.
template <class TableType>
inline constexpr bool byKnots = std::is_same_v<TableType, HermiteTable>;

/// Some sections of a table from one interval to their end, as shared memory holds them.
struct Band {
  int firstSection = 0, sections = 0;
  int first = INT_MAX;  // interval
  int last = 0;         // interval, counted from the first
  int length = 0;       // cells of a section
  int origin = 0;       // the cell where section 0 would start

  template <class TableType>
  static Band of(int firstSection, int sections, int first, int end, int cellsBefore) {
    if (sections == 0 || first >= end) return {};
    const int last = end - 1 - first;
    const int length = last + TableType::span;
    return {firstSection, sections, first, last, length, cellsBefore - firstSection * length};
  }
  __host__ __device__ int cells() const { return sections * length; }
};

/// Where a pass keeps its table and stage.
struct PassLayout {
  Band densities, pairFunctions;
  /// They are interleaved, so that lanes do not meet in a bank.
  int copies = 1;
  /// Whether the bands reach over the whole SafeZone. If not, they hold the outer intervals, where
  /// most pairs lie.
  bool complete = false;
  /// Of that zone. An atom with a pair outside it is done again, with each term checked.
  double closestSquared = 0, largestTag = 0;
  int tableBytes = 0;
  int stageSites = 0;
  std::byte* spill = nullptr;  // takes the blocks' stages if shared memory cannot

  __device__ const Band& bandOf(Holds holds) const {
    return holds == Holds::density ? densities : pairFunctions;
  }
};

template <class TableType>
__device__ auto readWindow(const std::byte* start, unsigned cellBytes) {
  typename TableType::template Window<typename TableType::Real> window;
#pragma unroll
  for (int k = 0; k < TableType::span; ++k) {
    const auto cell = *reinterpret_cast<const TableCell<TableType>*>(start + k * cellBytes);
#pragma unroll
    for (int n = 0; n < TableType::width; ++n) window[k * TableType::width + n] = cell.numbers[n];
  }
  return window;
}

/// Reads the bands. What it gives for an interval before theirs is of no use.
template <class TableType>
class BandReader {
  using Cell = TableCell<TableType>;

 public:
  __device__ BandReader(const Cell* cells, const PassLayout& layout)
      : cells_(reinterpret_cast<const std::byte*>(cells + (threadIdx.x & (layout.copies - 1)))),
        cellBytes_(layout.copies * sizeof(Cell)),
        layout_(layout) {}

  __device__ auto operator()(int section, int interval, Holds holds) const {
    return expanded(readWindow<TableType>(addressOf(section, interval, holds), cellBytes_));
  }

 protected:
  __device__ const std::byte* addressOf(int section, int interval, Holds holds) const {
    const Band& band = layout_.bandOf(holds);
    const unsigned within = __viaddmin_u32(interval, -band.first, band.last);
    // The densities come first, which the compiler cannot know.
    const int origin = holds == Holds::density ? 0 : band.origin;
    return cells_ + (origin + section * band.length + within) * cellBytes_;
  }
  template <class Window>
  __device__ static Window expanded(const Window& window) {
    if constexpr (byKnots<TableType>) return hermite(window[0], window[1], window[2], window[3]);
    return window;
  }

  const std::byte* cells_;
  unsigned cellBytes_;
  const PassLayout& layout_;
};

/// Reads from the bands what they hold, and the rest from the table in global memory.
template <class TableType, bool OnChip>
class WholeReader : BandReader<TableType> {
  using Cell = TableCell<TableType>;

 public:
  __device__ WholeReader(const TableType& table, const Cell* cells, const PassLayout& layout)
      : BandReader<TableType>(cells, layout), table_(table) {}

  __device__ auto operator()(int section, int interval, Holds holds) const {
    const bool held = OnChip && interval >= this->layout_.bandOf(holds).first;
    const unsigned cell = section * table_.cellsPerSection() +
                          min(unsigned(interval), table_.intervals - 1U) * TableType::stride;
    const auto* global = reinterpret_cast<const std::byte*>(table_.numbers) + cell * sizeof(Cell);
    const auto* shared = this->addressOf(section, interval, holds);
    auto window = readWindow<TableType>(shared, this->cellBytes_);
    if (!held) window = readWindow<TableType>(global, sizeof(Cell));
    return held ? this->expanded(window) : window;
  }

 private:
  TableType table_;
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

/// Copies a band of the table into shared memory. Each cell is loaded once, and neighbouring lanes
/// start on different copies of theirs.
template <class TableType>
__device__ void stageBand(const TableType& table, const Band& band, int copies,
                          TableCell<TableType>* cells) {
  const auto* source = reinterpret_cast<const TableCell<TableType>*>(table.numbers) +
                       band.firstSection * table.cellsPerSection();
  const int length = band.length;
  cells += (band.origin + band.firstSection * length) * copies;
#pragma unroll 4
  for (int k = threadIdx.x; k < band.cells(); k += blockDim.x) {
    int along = band.first + k % length;
    // No pair within the cutoff gets beyond the start of the last interval.
    if constexpr (byKnots<TableType>) along = min(along, table.intervals - 1) * TableType::stride;
    const TableCell<TableType> cell = source[k / length * table.cellsPerSection() + along];
    for (int copy = 0; copy < copies; ++copy)
      cells[k * copies + ((k + copy) & (copies - 1))] = cell;
  }
}

}  // namespace comd::cuda
