// Link cells, at least half the list radius wide, so that an atom's neighbours lie within two cells
// of it. The cells fill a rank's region exactly, with two layers of ghost cells around it: a cell
// holds own atoms or ghosts, never both.
//
// Each axis is cut into equal slices, and usually each slice is a layer of cells. Where the cells
// would far outnumber the atoms, slices with few atoms are joined (see domain/cell_layout.hpp):
//
//     atoms     .      .:::::.            .
//     slices  | | | | | | | | | | | | | | | | |
//     cells   |         | | | |               |
#pragma once

#include <algorithm>
#include <cstdint>

#include "physics/box.hpp"

namespace comd {

/// A brick of cells, numbered along x first.
struct CellBlock {
  Int3 first, size;

  COMD_INLINE std::uint32_t count() const { return product<std::uint32_t>(size); }
  COMD_INLINE Int3 cell(std::uint32_t index) const {
    const std::uint32_t row = index / size.x;
    return first + Int3{static_cast<int>(index % size.x), static_cast<int>(row % size.y),
                        static_cast<int>(row / size.y)};
  }
  COMD_INLINE std::uint32_t index(const Int3& cell) const {
    const Int3 local = cell - first;
    return local.x + size.x * (local.y + static_cast<std::uint32_t>(size.y) * local.z);
  }
  COMD_INLINE bool holds(const Int3& cell) const {
    const Int3 local = cell - first;
    return local.x >= 0 && local.x < size.x && local.y >= 0 && local.y < size.y && local.z >= 0 &&
           local.z < size.z;
  }
  COMD_INLINE CellBlock grown(int layers) const {
    const Int3 margin{layers, layers, layers};
    return {first - margin, size + margin * 2};
  }
};

struct CellGrid {
  static constexpr int layers = 2;

  Region region;
  CellBlock owned;
  Int3 slices;
  Vec3 width;  // of a slice, Å; a region thinner than this has one narrower slice
  Vec3 inverseWidth;
  /// By axis, where slices are joined: the layer of cells that each belongs to, from 0.
  Triple<const int*> layerOfSlice;

  CellGrid() = default;
  /// With a cell for each slice.
  CellGrid(const Region& region, double reach, int mostSlices = INT32_MAX / 2) : region(region) {
    const double least = reach / layers;
    for (int axis = 0; axis < 3; ++axis) {
      const double length = region.size()[axis];
      slices[axis] = static_cast<int>(std::clamp<double>(length / least, 1, mostSlices));
      width[axis] = std::max(least, length / slices[axis]);
      inverseWidth[axis] = 1 / width[axis];
    }
    owned = {{layers, layers, layers}, slices};
  }

  bool joinsSlices() const { return layerOfSlice.x != nullptr; }

  COMD_INLINE CellBlock all() const { return owned.grown(layers); }

  COMD_INLINE Int3 cellOf(const Vec3& position) const {
    return {along(0, position.x), along(1, position.y), along(2, position.z)};
  }
  COMD_INLINE std::uint32_t indexOf(const Vec3& position) const {
    return all().index(cellOf(position));
  }

  /// The own cells that overlap `part`.
  CellBlock covering(const Region& part) const {
    CellBlock block;
    for (int axis = 0; axis < 3; ++axis) {
      const int last = layers + owned.size[axis] - 1;
      block.first[axis] = std::clamp(along(axis, part.low[axis]), layers, last);
      block.size[axis] =
          std::clamp(along(axis, part.high[axis]), layers, last) - block.first[axis] + 1;
    }
    return block;
  }

 private:
  COMD_INLINE int along(int axis, double x) const {
    const auto steps = [&](double distance, int most) {
      return static_cast<int>(lesser(distance * inverseWidth[axis], static_cast<double>(most)));
    };
    if (x < region.low[axis]) return layers - 1 - steps(region.low[axis] - x, layers - 1);
    if (x < region.high[axis]) {
      const int slice = steps(x - region.low[axis], slices[axis] - 1);
      return layers + (layerOfSlice[axis] != nullptr ? layerOfSlice[axis][slice] : slice);
    }
    return layers + owned.size[axis] + steps(x - region.high[axis], layers - 1);
  }
};

}  // namespace comd
