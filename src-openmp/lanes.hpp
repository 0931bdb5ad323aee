// The vectors of the instruction set that this file is being compiled for, named COMD_SIMD.
#pragma once

#ifdef COMD_SIMD_PORTABLE
#include "lanes_scalar.hpp"
#else
#include "lanes_vector.hpp"
#endif

#include <cstddef>

#include "kernels.hpp"

namespace comd::openmp::COMD_SIMD {

/// Cuts `count` items off the front of the scratch memory.
template <class T>
COMD_INLINE T* carve(std::byte*& scratch, std::size_t count) {
  T* items = reinterpret_cast<T*>(scratch);
  scratch += (count * sizeof(T) + 63) / 64 * 64;
  return items;
}

template <class T>
COMD_INLINE T* bytesAfter(T* start, std::size_t bytes) {
  using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
  return reinterpret_cast<T*>(reinterpret_cast<Byte*>(start) + bytes);
}

/// Among records of `Size` numbers, one for each slot.
template <int Size, class T>
COMD_INLINE T* recordAt(T* records, std::size_t place) {
  return bytesAfter(records, place * (Size * sizeof(T) / placesPerSlot));
}

/// An r² beyond any cutoff in the last `count` lanes, and 0 in the others.
template <class Real>
COMD_INLINE Lanes<Real> beyondInLast(std::ptrdiff_t count) {
  static constexpr auto steps = [] {
    std::array<Real, 2 * laneCount<Real>> numbers{};
    for (int k = laneCount<Real>; k < 2 * laneCount<Real>; ++k) numbers[k] = 4096;
    return numbers;
  }();
  return loadLanes(&steps[count]);
}

}  // namespace comd::openmp::COMD_SIMD
