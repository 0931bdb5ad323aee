// Compiled once for each instruction set, with the same care as kernels.cpp.
#include "site_sums.hpp"

namespace comd::openmp::COMD_SIMD {
namespace {

template <class Pass>
__attribute__((flatten, noinline)) void sumTile(const Pass pass, const SiteJob& job,
                                                std::byte* scratch) {
  SiteTile<Pass>(job.tile, job.lists.rows, scratch)
      .run(pass, job.lists, job.firstPlace, job.atoms, job.request.sums);
}

}  // namespace

__attribute__((flatten)) void sumSites(const SiteJob& job, std::byte* scratch) {
  visitSitePass(job.evaluator, job.request, [&](const auto& pass) { sumTile(pass, job, scratch); });
}

}  // namespace comd::openmp::COMD_SIMD
