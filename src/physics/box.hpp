// The box. Its edges a, b and c are the columns of a triangular matrix H, as in LAMMPS, and each is
// periodic or open. However it is tilted, the brick [0, lx) × [0, ly) × [0, lz) is a unit cell of
// it, and atoms are wrapped into that brick. Only the shifts between images see the tilt.
//
// Positions and H are doubles on a grid (2^-40 Å in boxes up to 4096 Å), so differences, periodic
// images and wrapping are all exact: a pair's separation does not depend on which image of it a
// rank holds, or on when its atoms were last wrapped.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "physics/numbers.hpp"
#include "settings/choices.hpp"
#include "support/triangle.hpp"

namespace comd {

/// A half-open brick of space.
struct Region {
  Vec3 low, high;

  /// One of eight, by a bit for each axis.
  Vec3 corner(int which) const {
    return {((which & 1) != 0 ? high : low).x, ((which & 2) != 0 ? high : low).y,
            ((which & 4) != 0 ? high : low).z};
  }
  COMD_INLINE bool contains(const Vec3& p) const {
    return p.x >= low.x && p.x < high.x && p.y >= low.y && p.y < high.y && p.z >= low.z &&
           p.z < high.z;
  }
  /// Whether `p` is inside, or no further off than `distance`.
  COMD_INLINE bool isNear(const Vec3& p, double distance) const {
    Vec3 gap;
    for (int axis = 2; axis >= 0; --axis) {  // atoms are sorted along z, so it decides most often
      gap[axis] = greater(0.0, greater(low[axis] - p[axis], p[axis] - high[axis]));
      if (gap[axis] > distance) return false;
    }
    return dot(gap, gap) <= distance * distance;
  }
  Region grown(double margin) const {
    const Vec3 margins{margin, margin, margin};
    return {low - margins, high + margins};
  }
  Region shifted(const Vec3& shift) const { return {low + shift, high + shift}; }
  Vec3 size() const { return high - low; }
  /// What it has in common with another; the size is negative if that is nothing.
  Region within(const Region& other) const;
  /// The smallest brick around a cell whose corner is at zero.
  static Region around(const Triangle& cell);
};

/// The smallest brick around some points, faces included.
struct Bounds {
  Region region{{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};

  COMD_INLINE void add(const Vec3& point) { merge({{point, point}}); }
  COMD_INLINE void merge(const Bounds& other) {
    for (int axis = 0; axis < 3; ++axis) {
      region.low[axis] = lesser(region.low[axis], other.region.low[axis]);
      region.high[axis] = greater(region.high[axis], other.region.high[axis]);
    }
  }
};

inline constexpr double coarseStep = 0x1p-26;  // Å

/// The low 32 bits of a coordinate in coarse steps. The wrapped difference of two is their
/// separation, up to 32 Å.
COMD_INLINE std::uint32_t coarseCoordinate(double x) {
  return static_cast<std::uint32_t>(bitsOf(x + 0x1.8p52 * coarseStep));
}

COMD_INLINE Triple<std::uint32_t> coarsePlace(const Vec3& p) {
  return {coarseCoordinate(p.x), coarseCoordinate(p.y), coarseCoordinate(p.z)};
}

class Box {
 public:
  static constexpr double shortestEdge = 1;   // Å
  static constexpr double longestEdge = 1e7;  // Å; coarse coordinates work up to 2^25

  Box() = default;
  Box(const Triangle& cell, Precision precision, const Axes& periodic = allAxes)
      : Box(Box({}, finestStep, periodic).reshaped(cell, precision)) {}
  Box(const Vec3& size, Precision precision) : Box(Triangle{size, {}}, precision) {}
  /// As it was saved. The step cannot be worked out again, since rounding may have shortened an
  /// edge.
  Box(const Triangle& cell, double gridStep, const Axes& periodic)
      : cell_(cell), step_(gridStep), periodic_(periodic) {}

  /// With the nearest cell that lies on the grid. The grid grows coarser if it must, never finer.
  Box reshaped(const Triangle& cell, Precision precision) const;

  bool operator==(const Box&) const = default;

  double gridStep() const { return step_; }
  COMD_INLINE const Triangle& cell() const { return cell_; }
  /// lx, ly and lz. An open edge counts for the volume, and for nothing else.
  COMD_INLINE const Vec3& edges() const { return cell_.diagonal; }
  COMD_INLINE const Axes& periodic() const { return periodic_; }
  COMD_INLINE bool isTilted() const { return dot(cell_.tilt, cell_.tilt) != 0; }
  double volume() const { return product<double>(edges()); }

  /// The brick, but along the open axes the bounds of the wrapped atoms.
  Region extent(const Bounds& atoms) const;
  /// Whether atoms in that extent are near enough for their arithmetic to be exact.
  bool reaches(const Region& extent) const;

  COMD_INLINE double snap(double x) const { return std::rint(x / step_) * step_; }
  COMD_INLINE Vec3 snap(const Vec3& p) const { return {snap(p.x), snap(p.y), snap(p.z)}; }
  /// The same, faster, for a move of under 2048 Å.
  COMD_INLINE double snapMove(double move) const {
    const double rounder = step_ * 0x1.8p52;
    return (move + rounder) - rounder;
  }

  /// H·n
  COMD_INLINE Vec3 shiftOf(const Int3& image) const {
    return times(cell_, Vec3{1.0 * image.x, 1.0 * image.y, 1.0 * image.z});
  }

  /// A point is `inside` + H·`image`.
  struct Wrapped {
    Vec3 inside;
    Int3 image;
  };
  COMD_INLINE Wrapped split(Vec3 p) const {
    Int3 n;
    if ((n.z = imageAlong(2, p.z)) != 0) p = p - shiftOf({0, 0, n.z});
    if ((n.y = imageAlong(1, p.y)) != 0) p = p - shiftOf({0, n.y, 0});
    if ((n.x = imageAlong(0, p.x)) != 0) p = p - shiftOf({n.x, 0, 0});
    return {p, n};
  }
  /// Likewise, but inside the cell as a viewer draws it, which in a tilted box is not the brick.
  COMD_INLINE Wrapped splitByCell(const Vec3& p) const {
    const Wrapped brick = split(p);
    if (!isTilted()) return brick;
    const Vec3 fractions = times(inverse(cell_), brick.inside);
    Int3 n;
    for (int axis = 0; axis < 3; ++axis)
      n[axis] = periodic_[axis] ? static_cast<int>(std::floor(fractions[axis])) : 0;
    return {brick.inside - shiftOf(n), brick.image + n};
  }

  /// The image inside the brick of a point near it.
  COMD_INLINE Vec3 wrap(const Vec3& p) const { return split(p).inside; }

 private:
  static constexpr double finestStep = 0x1p-40;

  COMD_INLINE int imageAlong(int axis, double x) const {
    const double edge = edges()[axis];
    if (!((x < 0 || x >= edge) && periodic_[axis])) return 0;
    const double image = std::floor(x / edge);
    return static_cast<int>(x < image * edge ? image - 1 : image);  // the quotient may round up
  }

  Triangle cell_;
  double step_ = finestStep;
  Axes periodic_ = allAxes;
};

/// Takes the points of one box along to another. Ranks wrap their atoms late, and at different
/// times, so it is the wrapped position that is rounded.
struct Deformation {
  Box from, to;
  Triangle gradient = displacementGradient(from.cell(), to.cell());

  COMD_INLINE Vec3 operator()(const Vec3& position) const {
    const Box::Wrapped old = from.split(position);
    return to.snap(old.inside + times(gradient, old.inside)) + to.shiftOf(old.image);
  }
  /// No length changes by a larger share than this, to first order.
  double largestStretch() const;
  /// A brick that holds all of `region` once that is deformed.
  Region around(const Region& region) const;
};

}  // namespace comd
