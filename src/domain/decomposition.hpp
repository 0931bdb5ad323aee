// The box, cut by planes into one brick for each rank.
#pragma once

#include <array>
#include <vector>

#include "physics/box.hpp"

namespace comd {

/// The grid of `ranks` bricks whose halos, `reach` thick, are smallest.
Int3 chooseGrid(int ranks, const Vec3& size, double reach);

/// How the atoms lie along each axis: weights of equal slices of the extent. None means evenly.
using AtomProfile = std::array<std::vector<double>, 3>;

/// Counts atoms into a profile: its slices along x, then y, then z.
struct ProfileSlices {
  static constexpr int each = 1024, count = 3 * each;
  Region extent;

  COMD_INLINE int of(int axis, const Vec3& inside) const {
    const double share = (inside[axis] - extent.low[axis]) / (extent.high[axis] - extent.low[axis]);
    return axis * each + lesser(static_cast<int>(share * each), each - 1);
  }
  static AtomProfile profile(const std::vector<int>& counts);
};

class Decomposition {
 public:
  /// Places the planes so that the slabs along each axis hold equal shares of the atoms. They lie
  /// in `extent`: see Box::extent.
  Decomposition(const Box& box, const Int3& grid, const AtomProfile& profile, const Region& extent);
  Decomposition(const Box& box, const Int3& grid, const AtomProfile& profile = {})
      : Decomposition(box, grid, profile, {{}, box.edges()}) {}

  /// The planes stretch with a periodic edge, and stay where they are along an open one.
  void follow(const Box& box, const Region& extent);

  const Box& box() const { return box_; }
  const Int3& grid() const { return grid_; }
  Region region(int rank) const;
  /// Of a wrapped position.
  int owner(const Vec3& position) const;

  /// A periodic image of a rank's region.
  struct Image {
    int rank;
    Vec3 shift;
    Int3 count;  // of edges in that shift
  };
  /// The images that overlap `query`, which may be larger than the box, in order of rank.
  std::vector<Image> overlapping(const Region& query) const;

 private:
  struct Slab {
    int index, image;
  };
  std::vector<Slab> slabsOver(int axis, const Region& query) const;
  int rankAt(const Int3& place) const { return place.x + grid_.x * (place.y + grid_.y * place.z); }
  int slabOf(int axis, double coordinate) const;

  Box box_;
  Int3 grid_;
  std::array<std::vector<double>, 3> planes_;
};

}  // namespace comd
