// What every kernel needs.
#pragma once

#include "gpu.hpp"

namespace comd::cuda {

inline constexpr int warpLanes = 32;

/// From Hopper on, a kernel may start while the one before it still runs. So every kernel calls
/// this before it touches anything that another kernel writes, and then books its time.
__device__ inline void awaitKernelBefore() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

__device__ inline void bookTime(const TimeStamp& stamp) {
  const auto [nanoseconds, opened, closed] = stamp;
  if ((opened | closed) == 0 || (blockIdx.x | threadIdx.x) != 0) return;
  unsigned long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  for (std::uint32_t changed = opened | closed; changed != 0; changed &= changed - 1) {
    const int timer = __ffs(changed) - 1;
    atomicAdd(nanoseconds + timer, (closed >> timer & 1) != 0 ? now : 0 - now);
  }
}

__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace comd::cuda
