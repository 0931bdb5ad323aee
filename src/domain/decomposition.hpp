// The box, cut by planes into one brick for each rank.
#pragma once

#include <array>
#include <vector>

#include "physics/box.hpp"

namespace comd {

/// The grid of `ranks` bricks whose halos, `reach` thick, are smallest.
Int3 chooseGrid(int ranks, const Vec3& size, double reach);

/// How the atoms lie along each axis: weights of equal slices of the box. None means evenly.
using AtomProfile = std::array<std::vector<double>, 3>;

class Decomposition {
 public:
  /// Places the planes so that the slabs along each axis hold equal shares of the atoms.
  Decomposition(const Box& box, const Int3& grid, const AtomProfile& profile = {});

  const Box& box() const { return box_; }
  const Int3& grid() const { return grid_; }
  Region region(int rank) const;
  /// Of a position inside the box.
  int owner(const Vec3& position) const;

  /// A periodic image of a rank's region.
  struct Image {
    int rank;
    Vec3 shift;
  };
  /// The images that overlap `query`, which may be larger than the box, in order of rank.
  std::vector<Image> overlapping(const Region& query) const;

 private:
  int rankAt(const Int3& place) const { return place.x + grid_.x * (place.y + grid_.y * place.z); }
  int slabOf(int axis, double coordinate) const;

  Box box_;
  Int3 grid_;
  std::array<std::vector<double>, 3> planes_;
};

}  // namespace comd
