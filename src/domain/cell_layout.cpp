#include "domain/cell_layout.hpp"

namespace comd {

std::vector<int> joinSlices(const Int3& slices, std::span<const std::uint32_t> counts,
                            double mostCells) {
  std::vector<int> layers(counts.size());
  // A layer ends once it holds `enough` atoms, so the fullest slices are the last to be joined.
  for (std::uint64_t enough = 1;; enough += (enough + 1) / 2) {
    double cells = 1;
    std::size_t slice = 0;
    for (int axis = 0; axis < 3; ++axis) {
      int layer = 0;
      std::uint64_t held = 0;
      for (const std::size_t end = slice + slices[axis]; slice < end; ++slice) {
        if (held >= enough) {
          layer += 1;
          held = 0;
        }
        held += counts[slice];
        layers[slice] = layer;
      }
      cells *= layer + 1 + 2 * CellGrid::layers;
    }
    if (cells <= mostCells) return layers;
  }
}

}  // namespace comd
