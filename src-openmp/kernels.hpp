// The vector kernels. kernels.cpp is compiled once for each instruction set, and one set is chosen
// at run time. They work on one tile, in memory that the caller owns.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/site_kernels.hpp"
#include "shells.hpp"

namespace comd::openmp {

/// No kernel has wider vectors. Arrays that are read a vector at a time have this much to spare.
inline constexpr int mostLanes = 16;

/// Lists hold twice a slot, since x86 scales an index by at most 8 and many records have 16 bytes.
using Place = std::uint16_t;
inline constexpr int placesPerSlot = 2;

/// Half lists: a pair of the tile's own atoms is listed once, under the lower slot. A pair with a
/// halo atom is listed under the own atom, and again by the tile that owns the other. So threads
/// share nothing that they write.
struct TileLists {
  ShellEnds* shells;     // by own atom
  Place* places;         // the lists, end to end
  std::size_t capacity;  // of `places`
};

enum class SearchResult { done, needsRoom, crowded };

/// The bytes of scratch memory that either kernel needs, aligned to 64.
inline std::size_t scratchBytes(const TileView& tiles) {
  constexpr std::size_t siteAndSums = 96;
  constexpr std::size_t pairInFlight = 128;
  return (tiles.mostLoaded + 2 * mostLanes) * siteAndSums +
         tiles.mostCells * sizeof(std::uint16_t) +
         (PairEngine::mostNeighbors + 1024) * pairInFlight;
}

/// One tile's part in a pass of site energies.
struct SiteJob {
  const SiteEvaluator& evaluator;
  const PassRequest& request;
  TileAtoms tile;
  SiteListView lists;
  std::size_t firstPlace;  // in those
  const AtomView& atoms;
};

struct Kernels {
  const char* name;
  SearchResult (*search)(const TileView& tiles, int tile, const AtomView& atoms,
                         const ShellRadii& radii, const TileLists& lists, std::byte* scratch);
  void (*sum)(const Evaluator& evaluator, const PassRequest& request, const TileAtoms& tile,
              const AtomView& atoms, const TileLists& lists, std::byte* scratch);
  void (*sumSites)(const SiteJob& job, std::byte* scratch);
};

namespace avx512 {
extern const Kernels kernels;
}
namespace avx2 {
extern const Kernels kernels;
}
namespace neon {
extern const Kernels kernels;
}
namespace portable {
extern const Kernels kernels;
}

}  // namespace comd::openmp
