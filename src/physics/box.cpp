#include "physics/box.hpp"

namespace comd {

Region Region::within(const Region& other) const {
  Region common;
  for (int axis = 0; axis < 3; ++axis) {
    common.low[axis] = std::max(low[axis], other.low[axis]);
    common.high[axis] = std::min(high[axis], other.high[axis]);
  }
  return common;
}

Region Region::around(const Triangle& cell) {
  Region brick;
  for (int k = 0; k < componentCount; ++k)
    (cell[k] < 0 ? brick.low : brick.high)[rowOf(k)] += cell[k];
  return brick;
}

Box Box::reshaped(const Triangle& cell, Precision precision) const {
  constexpr double halo = 32;  // Å: across it, a thin cell has many images, and each adds its tilt
  Vec3 span;
  for (int k = 0; k < componentCount; ++k) {
    const int edge = columnOf(k);
    if (!periodic_[edge]) continue;
    span[rowOf(k)] += std::abs(cell[k]) * (k < 3 ? 1 : std::max(1.0, halo / cell[edge]));
  }
  Box box = *this;
  while (std::max({span.x, span.y, span.z}) > box.step_ * 0x1p52) box.step_ *= 2;
  // With an even number of coarse steps to an edge, an atom and its image round alike.
  const double edgeStep = std::max(precision == Precision::mixed ? 2 * coarseStep : 0, box.step_);
  for (int k = 0; k < componentCount; ++k)
    box.cell_[k] = std::rint(cell[k] / edgeStep) * edgeStep + 0.0;
  return box;
}

Region Box::extent(const Bounds& atoms) const {
  Region region{{}, edges()};
  for (int axis = 0; axis < 3; ++axis) {
    if (periodic_[axis]) continue;
    region.low[axis] = std::floor(atoms.region.low[axis]);
    region.high[axis] = std::floor(atoms.region.high[axis]) + 1;
  }
  return region;
}

bool Box::reaches(const Region& extent) const {
  Vec3 limit{longestEdge, longestEdge, longestEdge};
  for (int k = 3; k < componentCount; ++k) {  // images shift along that axis
    if (cell_[k] != 0 && periodic_[columnOf(k)]) limit[rowOf(k)] = step_ * 0x1p52;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (!periodic_[axis] && std::max(-extent.low[axis], extent.high[axis]) > limit[axis])
      return false;
  }
  return true;
}

/// Gershgorin's bound on the symmetric part.
double Deformation::largestStretch() const {
  Vec3 bound;
  for (int k = 0; k < componentCount; ++k) {
    bound[rowOf(k)] += std::abs(gradient[k]) / 2;
    bound[columnOf(k)] += std::abs(gradient[k]) / 2;
  }
  return std::max({bound.x, bound.y, bound.z});
}

Region Deformation::around(const Region& region) const {
  Bounds bounds;
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3 point = region.corner(corner);
    bounds.add(point + times(gradient, point));
  }
  return bounds.region;
}

}  // namespace comd
