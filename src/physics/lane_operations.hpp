// Operations for code in which each lane of a SIMD pack, or each thread of a warp, is another atom.
#pragma once

#include <cstdint>

#include "physics/numbers.hpp"
#include "support/vec3.hpp"

namespace comd {

/// All lanes must call these two together.
template <class Mask>
COMD_INLINE bool anyLane(const Mask& mask) {
#ifdef __CUDA_ARCH__
  return __any_sync(~0U, mask);
#else
  return laneBits(mask) != 0;
#endif
}
COMD_INLINE int mostInWarp(int count) {
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, count);
#elif defined(__CUDA_ARCH__)
  for (int gap = 16; gap > 0; gap /= 2) count = max(count, __shfl_xor_sync(~0U, count, gap));
#endif
  return count;
}

COMD_INLINE int lowestBit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(bits) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

template <class N>
COMD_INLINE N inner(const Triple<N>& a, const Triple<N>& b) {
  return mulAdd(a.z, b.z, mulAdd(a.y, b.y, a.x * b.x));
}
/// a·factor + b.
template <class N>
COMD_INLINE Triple<N> addScaled(const Triple<N>& a, N factor, const Triple<N>& b) {
  return {mulAdd(a.x, factor, b.x), mulAdd(a.y, factor, b.y), mulAdd(a.z, factor, b.z)};
}

}  // namespace comd
