// Chooses a rank's link cells at each rebuild, so that their number follows the atoms and not the
// volume: a particle in a vast box gets cells as fine as a crystal's, and the vacuum a few wide
// ones.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/buffer.hpp"
#include "backend/cell_grid.hpp"

namespace comd {

/// Joins thinly filled slices until there are at most `mostCells`, ghost cells included. `counts`
/// has the atoms in each slice along x, then y, then z. The result has each slice's layer,
/// likewise.
std::vector<int> joinSlices(const Int3& slices, std::span<const std::uint32_t> counts,
                            double mostCells);

template <Backend B>
class CellLayout {
 public:
  explicit CellLayout(B& backend) : backend_(backend), counts_(backend), layers_(backend) {}

  /// The same cells, with their tables in the host's memory and in the back end's.
  CellGrid onHost, onBackend;

  /// Atoms that have left the region are not counted.
  void choose(const Region& region, double reach, const Box& box,
              const TripleArrays<double>& position, std::size_t atoms) {
    const double mostCells = std::clamp(8 * static_cast<double>(atoms), 0x1p18, 0x1p31);
    const double mostSlices = std::clamp(64 * static_cast<double>(atoms), 0x1p16, 0x1p24);
    const CellGrid grid(region, reach, static_cast<int>(mostSlices));
    onHost = onBackend = grid;
    if (product<double>(grid.all().size) <= mostCells) return;

    const Int3 start{0, grid.slices.x, grid.slices.x + grid.slices.y};
    const std::size_t sliceCount = start.z + grid.slices.z;
    std::uint32_t* counts = counts_.zeroed(sliceCount);
    backend_.forEach(atoms, [=] COMD_SHARED(std::size_t i) {
      const Vec3 wrapped = box.wrap(position[i]);
      if (!grid.region.contains(wrapped)) return;
      const Int3 place = start + grid.cellOf(wrapped) - grid.owned.first;
      for (int axis = 0; axis < 3; ++axis) B::atomicIncrement(counts + place[axis]);
    });
    hostLayers_ = joinSlices(grid.slices, counts_.download(sliceCount), mostCells);
    const int* layers = layers_.upload(hostLayers_);
    for (int axis = 0; axis < 3; ++axis) {
      onHost.owned.size[axis] = hostLayers_[start[axis] + grid.slices[axis] - 1] + 1;
      onBackend.owned.size[axis] = onHost.owned.size[axis];
      onHost.layerOfSlice[axis] = hostLayers_.data() + start[axis];
      onBackend.layerOfSlice[axis] = layers + start[axis];
    }
  }

 private:
  B& backend_;
  Buffer<std::uint32_t> counts_;
  Buffer<int> layers_;
  std::vector<int> hostLayers_;
};

}  // namespace comd
