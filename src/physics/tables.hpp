// Tables of functions of distance.
//
// A table has one section for each function. A section is a row of cells of up to 16 bytes,
// and a look-up reads a few neighbouring cells. Formulas never touch the memory: they ask a
// reader, so that each back end can keep the cells where and how it likes.
#pragma once

#include <algorithm>
#include <array>

#include "physics/numbers.hpp"

namespace comd {

template <class RealType, int Width, int Span, int Stride>
struct Table {
  using Real = RealType;
  static constexpr int width = Width;    // numbers in a cell
  static constexpr int span = Span;      // cells that a look-up reads
  static constexpr int stride = Stride;  // cells from one interval to the next
  template <class N>
  using Window = std::array<N, Width * Span>;

  const Real* numbers = nullptr;  // followed by padding, for readers that load whole vectors
  int sections = 0;
  int intervals = 0;  // the last one lies past the cutoff
  /// The first sections hold the densities, and the rest the pair functions. Densities often end
  /// before the cutoff: from the last of their intervals on, they are all zero.
  int densities = 0;
  int densityIntervals = 0;

  COMD_INLINE int cellsPerSection() const { return (intervals - 1) * Stride + Span; }
};

/// What a section holds. A formula says so in each look-up, which spares a reader finding out.
enum class Holds { density, pairFunction };

/// A table's one density and one pair function, with their cells side by side, so that one look-up
/// serves both.
template <class Apart>
struct SideBySide : Table<typename Apart::Real, 2 * Apart::width, Apart::span, Apart::stride> {
  template <class N, std::size_t Size>
  COMD_INLINE static std::array<N, Size / 2> part(const std::array<N, Size>& window, Holds holds) {
    static_assert(Size == 4);
    constexpr int next = Apart::width == 1 ? 2 : 1;
    const int first = holds == Holds::density ? Apart::width : 0;
    return {window[first], window[first + next]};
  }
};

/// The cubic from 0 to 1 that has a given value and slope at each end.
template <class N>
COMD_INLINE std::array<N, 4> hermite(N value, N slope, N nextValue, N nextSlope) {
  const N rise = nextValue - value;
  return {value, slope, negMulAdd(N(2), slope, N(3) * rise) - nextSlope,
          negMulAdd(N(2), rise, slope + nextSlope)};
}

/// One such cubic for each interval. A reader that is short of room can keep the first cell of
/// each, a knot, and form the second from two knots.
struct HermiteTable : Table<double, 2, 2, 2> {};

/// For potentials in closed form.
template <class Real>
using NoTable = Table<Real, 1, 0, 0>;

/// Reads a table where it lies, one look-up at a time.
template <class TableType>
struct DirectReader {
  using Real = typename TableType::Real;
  TableType table;

  COMD_INLINE auto operator()(int section, int interval, Holds /*holds*/ = {}) const {
    const int cell = section * table.cellsPerSection() +
                     lesser(interval, table.intervals - 1) * TableType::stride;
    typename TableType::template Window<Real> window;
    COMD_UNROLL
    for (int k = 0; k < TableType::width * TableType::span; ++k) {
      window[k] = table.numbers[cell * TableType::width + k];
    }
    return window;
  }
};

/// `Count` numbers from a cell on, where cells have `Width`. Vectors have their own overload.
template <int Count, int Width = Count, class Real>
COMD_INLINE std::array<Real, Count> lookUp(const Real* numbers, std::int32_t cell) {
  constexpr std::size_t alignment = std::min<std::size_t>(Width * sizeof(Real), 16);
  struct alignas(alignment) Window {  // so that a GPU loads 16 bytes at a time
    std::array<Real, Count> numbers;
  };
  const Window window = *reinterpret_cast<const Window*>(numbers + std::ptrdiff_t{cell} * Width);
  return window.numbers;
}

template <int Count, class N>
COMD_INLINE std::array<N, Count> inAllLanes(const RealOf<N>* numbers) {
  const std::array<RealOf<N>, Count> found = lookUp<Count>(numbers, 0);
  std::array<N, Count> all;
  COMD_UNROLL
  for (int k = 0; k < Count; ++k) all[k] = N(found[k]);
  return all;
}

/// From a table, for a section and an interval of each lane's own.
template <class TableType, class Index>
COMD_INLINE auto windowOf(const TableType& table, Index section, Index interval) {
  const Index cell = section * Index(table.cellsPerSection()) +
                     lesser(interval, Index(table.intervals - 1)) * Index(TableType::stride);
  return lookUp<TableType::width * TableType::span, TableType::width>(table.numbers, cell);
}

template <class N>
COMD_INLINE N cubic(const std::array<N, 4>& c, N t) {
  return mulAdd(t, mulAdd(t, mulAdd(t, c[3], c[2]), c[1]), c[0]);
}
template <class N>
COMD_INLINE N cubicSlope(const std::array<N, 4>& c, N t) {
  return mulAdd(t, mulAdd(t * N(3), c[3], c[2] + c[2]), c[1]);
}

}  // namespace comd
