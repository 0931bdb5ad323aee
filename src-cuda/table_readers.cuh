// How a pass reads its table: from shared memory, as far as there is room, and laid out so that the
// lanes of a warp do not meet in a bank.
#pragma once

#include <climits>

#include "physics/tables.hpp"
#include "shared_address.cuh"

namespace comd::cuda {

template <class TableType>
struct alignas(TableType::width * sizeof(typename TableType::Real)) TableCell {
  typename TableType::Real numbers[TableType::width];
};

/// Of such a table, shared memory holds only the knots, which is half of it.
template <class TableType>
inline constexpr bool byKnots = std::is_same_v<TableType, HermiteTable>;

/// If such a table does not all fit, its pair functions are best read through the texture unit
/// alone.
template <class TableType>
__host__ __device__ constexpr bool holdsPartOf(Holds holds) {
  return holds == Holds::density || !byKnots<TableType>;
}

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

/// Which of a table's bands reach over the whole SafeZone. The others hold the outer intervals,
/// where most pairs lie.
enum class Complete { none, densities, all };

/// Where a pass keeps its table.
struct TableLayout {
  Band densities, pairFunctions;
  /// They are interleaved, so that lanes do not meet in a bank.
  int copies = 1;
  Complete complete = Complete::none;
  int bytes = 0;
  cudaTextureObject_t texture = 0;  // of the whole table, cell by cell

  __host__ __device__ bool isWhole() const { return complete == Complete::all; }
  __device__ const Band& bandOf(Holds holds) const {
    return holds == Holds::density ? densities : pairFunctions;
  }
};

template <class TableType>
using WindowOf = typename TableType::template Window<typename TableType::Real>;

/// Reads the bands. What it gives for an interval before theirs is of no use.
template <class TableType>
class BandReader {
  using Cell = TableCell<TableType>;
  using Window = WindowOf<TableType>;

 public:
  __device__ BandReader(const std::byte* cells, const TableLayout& layout)
      : myCopy_(kept(sharedAddress(cells) + (threadIdx.x & (layout.copies - 1)) * sizeof(Cell))),
        cellBytes_(kept(layout.copies * sizeof(Cell))),
        layout_(layout) {}

  __device__ Window operator()(int section, int interval, Holds holds) const {
    return expanded(held(section, interval, holds));
  }

  /// The cells as they are held.
  __device__ Window held(int section, int interval, Holds holds) const {
    const Band& band = layout_.bandOf(holds);
    const unsigned within = __viaddmin_u32(interval, -band.first, band.last);
    // The densities come first, which the compiler cannot know.
    const int origin = holds == Holds::density ? 0 : band.origin;
    const unsigned start = (origin + section * band.length + within) * cellBytes_ + myCopy_;
    std::array<Cell, TableType::span> cells;
#pragma unroll
    for (int k = 0; k < TableType::span; ++k) cells[k] = sharedAt<Cell>(start + k * cellBytes_);
    return bitCast<Window>(cells);
  }
  __device__ static Window expanded(const Window& window) {
    if constexpr (byKnots<TableType>) return hermite(window[0], window[1], window[2], window[3]);
    return window;
  }
  __device__ const TableLayout& layout() const { return layout_; }

 private:
  unsigned myCopy_, cellBytes_;
  const TableLayout& layout_;
};

/// Reads the whole table through the texture unit, which leaves shared memory free meanwhile.
template <class TableType>
__device__ WindowOf<TableType> fetchWindow(cudaTextureObject_t texture, int firstCell) {
  using Texel = std::conditional_t<sizeof(TableCell<TableType>) == 16, uint4, uint2>;
  std::array<Texel, TableType::span> texels;
#pragma unroll
  for (int k = 0; k < TableType::span; ++k) texels[k] = tex1Dfetch<Texel>(texture, firstCell + k);
  return bitCast<WindowOf<TableType>>(texels);
}

/// Copies a band of the table into shared memory. Each cell is loaded once, and neighbouring lanes
/// start on different copies of theirs.
template <class TableType>
__device__ void loadBand(const TableType& table, const Band& band, int copies,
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

template <class TableType>
__device__ void loadTable(const TableType& table, const TableLayout& layout, std::byte* memory) {
  if constexpr (TableType::span > 0) {
    auto* const cells = reinterpret_cast<TableCell<TableType>*>(memory);
    loadBand(table, layout.densities, layout.copies, cells);
    loadBand(table, layout.pairFunctions, layout.copies, cells);
  }
}

}  // namespace comd::cuda
