// Compiled once for each instruction set. The linker keeps one copy of any inline function, so a
// shared one compiled here could end up running on a processor without these instructions.
// `flatten` leaves none behind, and a test checks that.
#include "kernels.hpp"

#include "neighbor_lists.hpp"
#include "pair_sums.hpp"

namespace comd::openmp::COMD_SIMD {
namespace {

__attribute__((flatten)) SearchResult search(const TileView& tiles, int tile, const AtomView& atoms,
                                             const TileLists& lists, std::byte* scratch) {
  return TileSearch(tiles, tile, atoms, scratch).run(lists);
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
    sumTile(pass, DensityReceipt::stampOf(request.step), tile, atoms, lists, scratch);
  });
}

}  // namespace

const Kernels kernels{COMD_SIMD_NAME, search, sum};

}  // namespace comd::openmp::COMD_SIMD
