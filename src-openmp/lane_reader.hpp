// The table reader of the vector kernels (see physics/tables.hpp).
#pragma once

#include <bit>

#include "lanes.hpp"

namespace comd::openmp::COMD_SIMD {

/// Reads a table for every lane. It is given intervals as `offsetOf` makes them.
template <class TableType, bool Prefetches = false>
struct LaneReader {
  using Real = typename TableType::Real;
  using Index = IndexOf<Lanes<Real>>;
  static constexpr int cellBytes = TableType::width * sizeof(Real);

  TableType table;
  /// In an alloy the lanes differ in their sections, and these are the offsets of the look-ups.
  const Index* planned = nullptr;
  /// If it prefetches: the same offsets, for a vector that is still to come.
  const Index* coming = nullptr;

  /// In bytes, and within the table. One shift of a vector here saves one for each lane later.
  COMD_INLINE Index offsetOf(Index interval) const {
    return lesser(interval, Index(table.intervals - 1))
           << std::countr_zero(unsigned{TableType::stride * cellBytes});
  }
  COMD_INLINE int sectionBytes() const { return table.cellsPerSection() * cellBytes; }
  /// Smaller tables mostly stay in a core's own cache, and prefetching only costs time.
  COMD_INLINE bool outgrowsCache() const {
    return std::int64_t{table.sections} * sectionBytes() > 512 * 1024;
  }

  template <class Section>
  COMD_INLINE auto operator()(Section section, const Index& offset, Holds /*holds*/) {
    if constexpr (std::is_same_v<Section, int>) {
      const Real* numbers = bytesAfter(table.numbers, section * sectionBytes());
      if constexpr (Prefetches) prefetch(numbers, *coming);
      return gather(numbers, offset);
    } else {
      if constexpr (Prefetches) prefetch(table.numbers, *coming++);
      return gather(table.numbers, *planned++);
    }
  }

  COMD_INLINE static auto gather(const Real* numbers, const Index& offsets) {
    return gatherRecords<TableType::width * TableType::span, Real>(
        [&](int lane) { return cellAt(numbers, offsets, lane); });
  }
  COMD_INLINE static void prefetch(const Real* numbers, const Index& offsets) {
#pragma GCC unroll 16
    for (int lane = 0; lane < laneCount<Real>; ++lane)
      __builtin_prefetch(cellAt(numbers, offsets, lane));
  }

  /// Lanes are read from memory, which is cheaper than extracting them from a register.
  COMD_INLINE static const Real* cellAt(const Real* numbers, const Index& offsets, int lane) {
    using Lane = std::uint32_t __attribute__((may_alias));
    return bytesAfter(numbers, reinterpret_cast<const Lane*>(&offsets)[lane]);
  }
};

}  // namespace comd::openmp::COMD_SIMD
