// Marks for code that is compiled for both the host and the GPU.
#pragma once

#ifdef __CUDACC__
#define COMD_SHARED __host__ __device__
#else
#define COMD_SHARED
#endif

/// Before a loop in which no turn reads what another writes, so that GCC can vectorise it.
#if defined(__CUDACC__) || defined(__clang__)
#define COMD_INDEPENDENT
#else
#define COMD_INDEPENDENT _Pragma("GCC ivdep")
#endif

/// Before a loop of a few turns, so that the arrays that it indexes can stay in registers.
#ifdef __CUDA_ARCH__
#define COMD_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define COMD_UNROLL
#else
#define COMD_UNROLL _Pragma("GCC unroll 16")
#endif

/// For formulas in the inner loops, which must melt into the kernel that calls them.
#define COMD_INLINE COMD_SHARED inline __attribute__((always_inline))
