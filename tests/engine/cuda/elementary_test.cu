#include <gtest/gtest.h>

#include <array>
#include <cstdlib>

#include "physics/elementary.hpp"

namespace comd {
namespace {

using Values = std::array<double, 4>;

COMD_INLINE Values valuesAt(unsigned k) {
  const double x = (k - 5e4) * 0.01370001;
  return {exponential(x), logarithm(exponential(x)), sine(x * x * x), cosine(x)};
}

__global__ void evaluate(Values* values) { values[blockIdx.x] = valuesAt(blockIdx.x); }

TEST(Elementary, AGpuHasTheHostsBits) {
  constexpr unsigned count = 100'000;
  Values* values = nullptr;
  if (cudaMallocHost(&values, count * sizeof(Values)) != cudaSuccess) {
    if (std::getenv("COMD_REQUIRE_GPU") != nullptr) FAIL() << "there is no GPU";
    GTEST_SKIP() << "there is no GPU";
  }
  evaluate<<<count, 1>>>(values);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  for (unsigned k = 0; k < count; ++k) ASSERT_EQ(values[k], valuesAt(k)) << k;
  cudaFreeHost(values);
}

}  // namespace
}  // namespace comd
