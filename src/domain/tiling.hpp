// Choosing the size of the tiles.
#pragma once

#include <vector>

#include "backend/pair_engine.hpp"

namespace comd {

struct Tiling {
  std::vector<CellBlock> tiles;
  int interiorCount = 0;
  Int3 largest;            // cells along each edge, without the halo
  double loadedCells = 0;  // the most that a tile loads
};

struct TilingRequest {
  Int3 cells;
  double atomsPerCell = 0;  // where it is highest, averaged over a tile
  TileBudget budget;
  Triple<bool> remote;  // along these axes, ghosts come in messages
  bool wantInterior = false;

  bool operator==(const TilingRequest&) const = default;
};

/// The tiling that should finish soonest. If even single cells exceed the budget, it uses those.
Tiling chooseTiling(const TilingRequest& request);

}  // namespace comd
