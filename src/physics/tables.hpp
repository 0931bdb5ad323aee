// Tables of functions of distance.
//
// A table has one section for each function. A section is a row of cells of up to 16 bytes,
// and a look-up reads a few neighbouring cells. Formulas never touch the memory: they ask a
// reader, so that each back end can keep the cells where and how it likes.
#pragma once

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

  COMD_INLINE int cellsPerSection() const { return (intervals - 1) * Stride + Span; }
};

/// For potentials in closed form.
template <class Real>
using NoTable = Table<Real, 1, 0, 0>;

/// Reads a table where it lies, one look-up at a time.
template <class TableType>
struct DirectReader {
  using Real = typename TableType::Real;
  TableType table;

  COMD_INLINE auto operator()(int section, int interval) const {
    const int cell = section * table.cellsPerSection() +
                     lesser(interval, table.intervals - 1) * TableType::stride;
    typename TableType::template Window<Real> window;
    for (int k = 0; k < TableType::width * TableType::span; ++k) {
      window[k] = table.numbers[cell * TableType::width + k];
    }
    return window;
  }
};

template <class N>
COMD_INLINE N cubic(const std::array<N, 4>& c, N t) {
  return mulAdd(t, mulAdd(t, mulAdd(t, c[3], c[2]), c[1]), c[0]);
}

}  // namespace comd
