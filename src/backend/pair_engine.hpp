// A back end's tuned kernels: the neighbour lists, and the passes over them. How it stores lists
// and tables is its own business.
#pragma once

#include "backend/halo_transport.hpp"
#include "backend/tile_view.hpp"
#include "physics/passes.hpp"

namespace comd {

/// The tiles that suit an engine.
struct TileBudget {
  int sites = 0;        // the most atoms to stage at once, halo included; also the most cells
  int workers = 1;      // tiles that are worked on at the same time
  double haloCost = 0;  // of a staged atom, where an own atom costs 1
  double rowCost = 0;   // of a row of cells
  double tileCost = 0;  // of starting a tile

  bool operator==(const TileBudget&) const = default;
};

struct TileRange {
  int first, end;
};

class PairEngine {
 public:
  /// Within the list radius of one atom. The double-precision sums could hold twice as many terms.
  static constexpr int mostNeighbors = 2000;
  static_assert(mostNeighbors <= DensityReceipt::pairMask, "a receipt holds the count of pairs");

  virtual ~PairEngine() = default;

  virtual TileBudget tileBudget(double atomsPerCell) const = 0;
  /// Lists the pairs within the search radius. Returns false if an atom has too many.
  virtual bool buildLists(const TileView& tiles, const AtomView& atoms) = 0;
  /// The length of the list of a tile's first own atom, which is the `own`-th of all tiles. Even a
  /// half list has all of that atom's neighbours.
  virtual int firstListLength(int tile, std::uint32_t own) = 0;
  virtual void run(const PassRequest& request, TileRange range, const TileView& tiles,
                   const AtomView& atoms) = 0;
  /// Whether, among so many atoms, `run` would rather stage a ghost from the atom that it is an
  /// image of than have it copied first.
  virtual bool stagesImages(std::size_t /*atoms*/) const { return false; }
  /// With some, `run` follows a request's batch.
  virtual Lead lead() const { return Lead::none; }
};

}  // namespace comd
