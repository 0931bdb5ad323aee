// The periodic box. Positions and box edges are doubles on a grid (2^-40 Å in boxes up to 4096 Å),
// so differences, periodic images and wrapping are all exact: a pair's separation does not depend
// on which image of it a rank holds, or on when its atoms were last wrapped.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "physics/choices.hpp"
#include "physics/numbers.hpp"
#include "support/vec3.hpp"

namespace comd {

/// A half-open brick of space.
struct Region {
  Vec3 low, high;

  COMD_INLINE bool contains(const Vec3& p) const {
    return p.x >= low.x && p.x < high.x && p.y >= low.y && p.y < high.y && p.z >= low.z &&
           p.z < high.z;
  }
  Region grown(double margin) const {
    const Vec3 margins{margin, margin, margin};
    return {low - margins, high + margins};
  }
  Region shifted(const Vec3& shift) const { return {low + shift, high + shift}; }
  Vec3 size() const { return high - low; }
};

inline constexpr double coarseStep = 0x1p-26;  // Å

/// The low 32 bits of a coordinate in coarse steps. The wrapped difference of two is their
/// separation, up to 32 Å.
COMD_INLINE std::uint32_t coarseCoordinate(double x) {
  return static_cast<std::uint32_t>(bitsOf(x + 0x1.8p52 * coarseStep));
}

class Box {
 public:
  static constexpr double shortestEdge = 1;   // Å
  static constexpr double longestEdge = 1e7;  // Å; coarse coordinates work up to 2^25

  Box() = default;
  Box(const Vec3& size, Precision precision) {
    while (std::max({size.x, size.y, size.z}) > step_ * 0x1p52) step_ *= 2;
    // With an even number of coarse steps to an edge, an atom and its image round alike.
    const double edgeStep = precision == Precision::mixed ? 2 * coarseStep : step_;
    for (int axis = 0; axis < 3; ++axis) edges_[axis] = std::rint(size[axis] / edgeStep) * edgeStep;
  }

  /// As it was saved. The step cannot be worked out again, since rounding may have shortened an
  /// edge.
  Box(const Vec3& edges, double gridStep) : edges_(edges), step_(gridStep) {}

  double gridStep() const { return step_; }
  COMD_INLINE const Vec3& edges() const { return edges_; }
  double volume() const { return product<double>(edges_); }

  COMD_INLINE double snap(double x) const { return std::rint(x / step_) * step_; }
  COMD_INLINE Vec3 snap(const Vec3& p) const { return {snap(p.x), snap(p.y), snap(p.z)}; }
  /// The same, faster, for a move of under 2048 Å.
  COMD_INLINE double snapMove(double move) const {
    const double rounder = step_ * 0x1.8p52;
    return (move + rounder) - rounder;
  }

  /// The image inside the box of a point near it.
  COMD_INLINE Vec3 wrap(const Vec3& p) const {
    return {wrap(p.x, edges_.x), wrap(p.y, edges_.y), wrap(p.z, edges_.z)};
  }

 private:
  COMD_INLINE static double wrap(double x, double edge) {
    while (x < 0) x += edge;
    while (x >= edge) x -= edge;
    return x;
  }

  Vec3 edges_;
  double step_ = 0x1p-40;
};

}  // namespace comd
