// Sums that many threads add to at once, on a CPU or a GPU.
#pragma once

#include <atomic>
#include <cstdint>

#include "support/portable.hpp"

namespace comd {

struct AtomicSum {
  /// Returns what was there.
  COMD_INLINE static std::uint64_t add(std::uint64_t& to, std::uint64_t value) {
#ifdef __CUDA_ARCH__
    return atomicAdd(reinterpret_cast<unsigned long long*>(&to), value);
#else
    return std::atomic_ref(to).fetch_add(value, std::memory_order_relaxed);
#endif
  }
};

}  // namespace comd
