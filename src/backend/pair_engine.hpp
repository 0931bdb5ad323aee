// A back end's tuned kernels: the neighbour lists, and the passes over them. How it stores lists
// and tables is its own business.
#pragma once

#include <array>

#include "backend/halo_transport.hpp"
#include "backend/tile_view.hpp"
#include "physics/passes.hpp"

namespace comd {

/// What an engine is told of the work, to choose its tiles by.
struct TileDemand {
  std::size_t atoms = 0;
  double atomsPerCell = 0;  // where it is highest, averaged over a tile
  bool stress = false;      // there will be stress passes
};

/// The tiles that suit an engine.
struct TileBudget {
  int sites = 0;          // the most atoms to load at once, halo included; also the most cells
  int workers = 1;        // tiles that are worked on at the same time
  double haloCost = 0;    // of a loaded atom, where an own atom costs 1
  double rowCost = 0;     // of a row of cells
  double tileCost = 0;    // of starting a tile
  bool halfHalo = false;  // see TileView
  int atOnce = 0;  // if own atoms are worked on in rounds of so many, a last round costs as much

  bool operator==(const TileBudget&) const = default;
};

struct TileRange {
  int first, end;
};

class PairEngine {
 public:
  /// Within the list radius of one atom. The double-precision sums could hold twice as many terms.
  static constexpr int mostNeighbors = 2000;
  static_assert(mostNeighbors <= PairReceipt::pairMask, "a receipt holds the count of pairs");

  virtual ~PairEngine() = default;

  virtual TileBudget tileBudget(const TileDemand& demand) const = 0;
  /// Lists the pairs within the search radius. Returns false if an atom has too many.
  virtual bool buildLists(const TileView& tiles, const AtomView& atoms) = 0;
  /// Of a tile's first and last own atom. An own atom lists its neighbours in the scratchpad, but
  /// for the own atoms in earlier slots. For site energies it lists those too.
  virtual std::array<int, 2> endListLengths(const TileView& tiles, int tile) = 0;
  /// A pass may come in several ranges. Its results are there after the one with the last tile.
  virtual void run(const PassRequest& request, TileRange range, const TileView& tiles,
                   const AtomView& atoms) = 0;
  /// Whether, among so many atoms, `run` would rather load a ghost from the atom that it is an
  /// image of than have it copied first.
  virtual bool readsImages(std::size_t /*atoms*/) const { return false; }
  /// Unless it is none, `run` follows a request's batch.
  virtual RunAhead runAhead() const { return RunAhead::none; }
};

}  // namespace comd
