// The portable target: the functions of lanes_vector.hpp, for one lane of plain numbers. Highway's
// own portable targets do not fuse a multiply-add, so they would give other bits.
#pragma once

#include <array>

#include "kernels.hpp"
#include "physics/pair.hpp"

namespace comd::openmp::COMD_SIMD {

template <class T>
inline constexpr int laneCount = 1;
template <class T>
using Lanes = T;
template <class T>
inline constexpr int blockSize = 1;
template <class T>
inline constexpr bool loadsQuads = false;

template <class T>
COMD_INLINE T loadLanes(const T* from) {
  return *from;
}
COMD_INLINE bool allLanes(bool mask) { return mask; }

COMD_INLINE Place* appendLanes(unsigned bits, int first, Place* end) {
  *end = static_cast<Place>(first * placesPerSlot);
  return end + bits;
}

template <class N, class Locate>
COMD_INLINE auto locateFour(const Pair<N>* pairs, const Locate& locate) {
  return std::array{locate(pairs[0].squared), locate(pairs[1].squared), locate(pairs[2].squared),
                    locate(pairs[3].squared)};
}

template <int Count, class T, class Record>
COMD_INLINE std::array<T, Count> gatherRecords(const Record& record) {
  std::array<T, Count> fields;
  for (int k = 0; k < Count; ++k) fields[k] = record(0)[k];
  return fields;
}

template <class T, std::size_t Count>
COMD_INLINE void addAllToRecord(const std::array<T, Count>& fields, T* record) {
  for (std::size_t k = 0; k < Count; ++k) record[k] += fields[k];
}

template <class T, std::size_t Count, class Record>
COMD_INLINE void addToRecords(const std::array<T, Count>& fields, const Record& record) {
  addAllToRecord(fields, record(0));
}

}  // namespace comd::openmp::COMD_SIMD
