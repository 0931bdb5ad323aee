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

/// 0 in the first `live` lanes, and in the others an r² beyond any cutoff.
template <class Real>
COMD_INLINE Lanes<Real> beyondAfter(int live) {
  static constexpr auto steps = [] {
    std::array<Real, 2 * mostLanes> numbers{};
    for (int k = mostLanes; k < 2 * mostLanes; ++k) numbers[k] = 4096;
    return numbers;
  }();
  return loadLanes(&steps[mostLanes - lesser(live, mostLanes)]);
}

}  // namespace comd::openmp::COMD_SIMD
