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

double stagedCells(const Vec3& edges) {
  return (edges.x + halo) * (edges.y + halo) * (edges.z + halo);
}

/// Workers take tiles in waves, and the largest tile decides when the last wave ends.
double estimatedTime(const TilingRequest& request, const Int3& counts) {
  const TileBudget& budget = request.budget;
  Vec3 mean, largest;
  for (int axis = 0; axis < 3; ++axis) {
    mean[axis] = static_cast<double>(request.cells[axis]) / counts[axis];
    largest[axis] = ceilingOf(request.cells[axis], counts[axis]);
  }
  if (stagedCells(largest) * std::max(1.0, request.atomsPerCell) > budget.sites) {
    return std::numeric_limits<double>::infinity();
  }
  const auto cost = [&](const Vec3& edges) {
    return request.atomsPerCell * (product<double>(edges) + budget.haloCost * stagedCells(edges)) +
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
        candidateCounts(request.cells[axis], withInterior && request.remote[axis] ? 3 : 1);
  }
  Int3 best = request.cells;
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

}  // namespace

Tiling chooseTiling(const TilingRequest& request) {
  const CellBlock places{{}, chooseCounts(request)};
  Tiling tiling;
  std::vector<CellBlock> boundary;
  for (std::uint32_t index = 0; index < places.count(); ++index) {
    const Int3 place = places.cell(index);
    CellBlock tile;
    bool interior = true;
    for (int axis = 0; axis < 3; ++axis) {
      const std::int64_t cells = request.cells[axis];
      const auto first = static_cast<int>(cells * place[axis] / places.size[axis]);
      const auto end = static_cast<int>(cells * (place[axis] + 1) / places.size[axis]);
      tile.first[axis] = CellGrid::layers + first;
      tile.size[axis] = end - first;
      tiling.largest[axis] = std::max(tiling.largest[axis], end - first);
      const bool nearFace = first < CellGrid::layers || end + CellGrid::layers > cells;
      if (request.remote[axis] && nearFace) interior = false;
    }
    (interior ? tiling.tiles : boundary).push_back(tile);
  }
  tiling.interiorCount = static_cast<int>(tiling.tiles.size());
  tiling.tiles.insert(tiling.tiles.end(), boundary.begin(), boundary.end());
  return tiling;
}

}  // namespace comd
