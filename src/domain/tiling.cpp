#include "domain/tiling.hpp"

#include <algorithm>
#include <limits>

namespace comd {
namespace {

constexpr int halo = 2 * CellGrid::layers;
constexpr int longestEdge = 64;
/// A shorter axis is not worth cutting in three just to have an interior.
constexpr int shortestWithInterior = 24;

int ceilingOf(int amount, int parts) { return (amount + parts - 1) / parts; }

/// The tile counts along an axis that give different tile lengths.
std::vector<int> candidateCounts(int cells, int fewest) {
  std::vector<int> counts;
  for (int edge = 1; edge <= std::min(cells, longestEdge); ++edge) {
    const int count = ceilingOf(cells, edge);
    if (count >= fewest && (counts.empty() || counts.back() != count)) counts.push_back(count);
  }
  return counts;
}

double loadedCells(const Vec3& edges, const TileBudget& budget) {
  const double whole = (edges.x + halo) * (edges.y + halo) * (edges.z + halo);
  return budget.halfHalo ? (whole + product<double>(edges)) / 2 : whole;
}

bool fits(double cells, const TilingRequest& request) {
  return cells * std::max(1.0, request.atomsPerCell) <= request.budget.sites;
}

/// With a half halo, only the first tile along an axis loads the two layers before it, which hold
/// ghosts. So we cut an axis that is two cells longer, and take those two off the first tile. All
/// scratchpads then come out about equal.
int cellsToShare(const TilingRequest& request, int axis) {
  return request.cells[axis] + (request.budget.halfHalo ? CellGrid::layers : 0);
}

Vec3 largestEdges(const TilingRequest& request, const Int3& counts) {
  Vec3 edges;
  for (int axis = 0; axis < 3; ++axis)
    edges[axis] = ceilingOf(cellsToShare(request, axis), counts[axis]);
  return edges;
}

/// Workers take tiles in waves, and the largest tile decides when the last wave ends.
double estimatedTime(const TilingRequest& request, const Int3& counts) {
  const TileBudget& budget = request.budget;
  const Vec3 largest = largestEdges(request, counts);
  Vec3 mean;
  for (int axis = 0; axis < 3; ++axis)
    mean[axis] = static_cast<double>(request.cells[axis]) / counts[axis];
  if (!fits(loadedCells(largest, budget), request)) return std::numeric_limits<double>::infinity();
  const auto cost = [&](const Vec3& edges) {
    double own = product<double>(edges);
    if (budget.atOnce > 0) {
      const double round = budget.atOnce / request.atomsPerCell;
      own = std::ceil(own / round) * round;
    }
    return request.atomsPerCell * (own + budget.haloCost * loadedCells(edges, budget)) +
           budget.rowCost * edges.y * edges.z + budget.tileCost;
  };
  const double waves = std::ceil(product<double>(counts) / budget.workers);
  return (waves - 1) * cost(mean) + cost(largest);
}

Int3 chooseCounts(const TilingRequest& request) {
  bool withInterior = request.wantInterior;
  for (int axis = 0; axis < 3; ++axis) {
    if (request.remote[axis] && request.cells[axis] < shortestWithInterior) withInterior = false;
  }
  std::array<std::vector<int>, 3> candidates;
  for (int axis = 0; axis < 3; ++axis) {
    candidates[axis] =
        candidateCounts(cellsToShare(request, axis), withInterior && request.remote[axis] ? 3 : 1);
  }
  Int3 best{cellsToShare(request, 0), cellsToShare(request, 1), cellsToShare(request, 2)};
  double soonest = std::numeric_limits<double>::infinity();
  for (const int x : candidates[0]) {
    for (const int y : candidates[1]) {
      for (const int z : candidates[2]) {
        const double time = estimatedTime(request, {x, y, z});
        if (time < soonest) {
          soonest = time;
          best = {x, y, z};
        }
      }
    }
  }
  return best;
}

/// With a half halo, a tile at a face of the brick loads more than the others: all its ghosts.
double loadedCells(const CellBlock& tile, const TilingRequest& request) {
  const double whole = tile.grown(CellGrid::layers).count();
  if (!request.budget.halfHalo) return whole;
  Vec3 before, around;  // own cells of the rank
  for (int axis = 0; axis < 3; ++axis) {
    const int first = tile.first[axis] - CellGrid::layers;
    const int after = request.cells[axis] - first - tile.size[axis];
    before[axis] = std::min(first, CellGrid::layers);
    around[axis] = before[axis] + tile.size[axis] + std::min(after, CellGrid::layers);
  }
  return whole - before.z * around.y * around.x -
         tile.size.z * (before.y * around.x + tile.size.y * before.x);
}

bool isInterior(const CellBlock& tile, const TilingRequest& request) {
  const CellBlock loaded = tile.grown(CellGrid::layers);
  for (int axis = 0; axis < 3; ++axis) {
    const int first = loaded.first[axis] - CellGrid::layers;
    if (request.remote[axis] && (first < 0 || first + loaded.size[axis] > request.cells[axis]))
      return false;
  }
  return true;
}

/// Cuts a row of tiles along x into `parts`, or into more where those would exceed the budget.
void cutRow(CellBlock tile, int parts, const TilingRequest& request, Tiling& tiling) {
  tile.first.x = CellGrid::layers;
  for (int left = request.cells.x; left > 0; left -= tile.size.x, tile.first.x += tile.size.x) {
    tile.size.x = ceilingOf(left, std::max(parts--, 1));
    while (tile.size.x > 1 && !fits(loadedCells(tile, request), request)) tile.size.x -= 1;
    tiling.tiles.push_back(tile);
    tiling.loadedCells = std::max(tiling.loadedCells, loadedCells(tile, request));
    for (int axis = 0; axis < 3; ++axis)
      tiling.largest[axis] = std::max(tiling.largest[axis], tile.size[axis]);
  }
}

}  // namespace

Tiling chooseTiling(const TilingRequest& request) {
  const Int3 counts = chooseCounts(request);
  const auto cut = [&](int axis, int tilesBefore) {
    const std::int64_t shared = cellsToShare(request, axis);
    const auto cells = shared * tilesBefore / counts[axis] - (shared - request.cells[axis]);
    return CellGrid::layers + std::max(0, static_cast<int>(cells));
  };
  Tiling tiling;
  for (int z = 0; z < counts.z; ++z) {
    for (int y = 0; y < counts.y; ++y) {
      const Int3 first{0, cut(1, y), cut(2, z)};
      const CellBlock row{first, Int3{1, cut(1, y + 1), cut(2, z + 1)} - first};
      if (row.count() > 0) cutRow(row, counts.x, request, tiling);
    }
  }
  if (!request.wantInterior) return tiling;
  const auto boundary =
      std::stable_partition(tiling.tiles.begin(), tiling.tiles.end(),
                            [&](const CellBlock& tile) { return isInterior(tile, request); });
  tiling.interiorCount = static_cast<int>(boundary - tiling.tiles.begin());
  return tiling;
}

}  // namespace comd
