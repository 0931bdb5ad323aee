// Compiled once for each instruction set. The linker keeps one copy of any inline function, so a
// shared one compiled here could end up running on a processor without these instructions.
// `flatten` leaves none behind, and a test checks that.
#include "kernels.hpp"

#include "neighbor_lists.hpp"
#include "pair_sums.hpp"

namespace comd::openmp::COMD_SIMD {
namespace {

__attribute__((flatten)) SearchResult search(const TileView& tiles, int tile, const AtomView& atoms,
                                             const ShellRadii& radii, const TileLists& lists,
                                             std::byte* scratch) {
  if (radii.count == 1) return TileSearch<1>(tiles, tile, atoms, radii, scratch).run(lists);
  if (radii.count == 2) return TileSearch<2>(tiles, tile, atoms, radii, scratch).run(lists);
  return TileSearch<3>(tiles, tile, atoms, radii, scratch).run(lists);
}

template <class Pass>
__attribute__((flatten, noinline)) void sumTile(const Pass& pass, std::uint32_t stamp,
                                                const TileAtoms& tile, AtomView atoms,
                                                TileLists lists, std::byte* scratch) {
  TileSums<Pass>(pass, stamp, tile, scratch).run(atoms, lists);
}

__attribute__((flatten)) void sum(const Evaluator& evaluator, const PassRequest& request,
                                  const TileAtoms& tile, const AtomView& atoms,
                                  const TileLists& lists, std::byte* scratch) {
  visitPass(evaluator, request, [&](const auto& pass) {
    sumTile(relayed(pass), PairReceipt::stampOf(request.step), tile, atoms, lists, scratch);
  });
}

}  // namespace

void sumSites(const SiteJob& job, std::byte* scratch);  // in site_kernels.cpp

const Kernels kernels{COMD_SIMD_NAME, search, sum, sumSites};

}  // namespace comd::openmp::COMD_SIMD
