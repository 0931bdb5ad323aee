// Chooses the kernels that this processor can run.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>

#include <vector>

#include "engine/any_backend.hpp"
#include "kernel_choice.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

std::vector<const openmp::Kernels*> runnableKernels() {
  std::vector<const openmp::Kernels*> runnable;
#ifdef __x86_64__
  if ((hwy::SupportedTargets() & HWY_AVX3) != 0) runnable.push_back(&openmp::avx512::kernels);
  if ((hwy::SupportedTargets() & HWY_AVX2) != 0) runnable.push_back(&openmp::avx2::kernels);
#elif defined(__aarch64__)
  runnable.push_back(&openmp::neon::kernels);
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

openmp::KernelChoice openmp::chooseKernels(const std::string& simd) {
  std::vector<const Kernels*> runnable = runnableKernels();
  if (simd == "auto") {
    if (runnable.size() > 1) runnable.pop_back();  // one lane never wins
    return KernelChoice(runnable);
  }
  for (const Kernels* kernels : runnable) {
    if (simd == kernels->name) return KernelChoice({kernels});
  }
  throw InputError("--simd {}: this processor runs only {}", simd,
                   fmt::join(simdTargets(), " and "));
}

}  // namespace comd
