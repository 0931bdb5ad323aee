// Chooses the kernels that this processor can run.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <vector>

#include "engine/any_backend.hpp"
#include "kernels.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

std::vector<const openmp::Kernels*> runnableKernels() {
  std::vector<const openmp::Kernels*> runnable;
#ifdef __x86_64__
  if ((hwy::SupportedTargets() & HWY_AVX3) != 0) runnable.push_back(&openmp::avx512::kernels);
  if ((hwy::SupportedTargets() & HWY_AVX2) != 0) runnable.push_back(&openmp::avx2::kernels);
#endif
  runnable.push_back(&openmp::portable::kernels);
  return runnable;
}

}  // namespace

std::vector<std::string> simdTargets() {
  std::vector<std::string> names;
  for (const openmp::Kernels* kernels : runnableKernels()) names.emplace_back(kernels->name);
  return names;
}

const openmp::Kernels& openmp::kernelsFor(const std::string& simd) {
  for (const Kernels* kernels : runnableKernels()) {
    if (simd == "auto" || simd == kernels->name) return *kernels;
  }
  throw InputError("--simd {}: this processor runs only {}", simd,
                   fmt::join(simdTargets(), " and "));
}

}  // namespace comd
