// A back end's kernels for site energies (see physics/environment.hpp). They work on tiles, with
// lists that engine/site_lists.hpp builds for all back ends alike.
#pragma once

#include "backend/pair_engine.hpp"

namespace comd {

/// Each own atom of a tile lists the slots of all its neighbours, in their fixed order. The lists
/// of a group of atoms stand side by side, and each is filled up with the atom's own slot.
struct SiteListView {
  static constexpr int groupSize = 32;

  std::uint16_t* slots = nullptr;
  std::uint16_t* lengths = nullptr;  // by place
  int rows = 0;                      // of each group

  /// The place of a tile's first own atom. Each tile starts a new group.
  COMD_INLINE static std::size_t firstPlace(int tile, const TileAtoms& atoms) {
    return (std::size_t{atoms.firstOwn} / groupSize + tile) * groupSize;
  }
  /// Its entries are `groupSize` apart.
  COMD_INLINE std::uint16_t* listAt(std::size_t place) const {
    return slots + place / groupSize * rows * groupSize + place % groupSize;
  }
};

class SiteKernels {
 public:
  virtual ~SiteKernels() = default;

  /// That a tile can have at all.
  virtual int mostSites() const { return TileView::mostSites; }
  virtual TileBudget tileBudget(const TileDemand& demand) const = 0;
  /// Adds the shares of these tiles' atoms to the request's sums.
  virtual void run(const PassRequest& request, TileRange range, const TileView& tiles,
                   const SiteListView& lists, const AtomView& atoms) = 0;
};

}  // namespace comd
