// A run turns its cell so that a lies along x, and b in the xy plane. Files see the cell, the atoms
// and the stress as they lay before.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "support/triangle.hpp"

namespace comd {

struct Orientation {
  /// The run's x, y and z in the file's coordinates. They are left-handed if the cell is.
  std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  /// For a cell with these edges. One of zero length gets an axis at right angles to the others.
  static Orientation of(std::array<Vec3, 3> edges);

  bool operator==(const Orientation&) const = default;
  bool turns() const { return *this != Orientation{}; }

  Vec3 toRun(const Vec3& v) const {
    return turns() ? Vec3{dot(axes[0], v), dot(axes[1], v), dot(axes[2], v)} : v;
  }
  Vec3 toFile(const Vec3& v) const {
    return turns() ? axes[0] * v.x + axes[1] * v.y + axes[2] * v.z : v;
  }
  Triangle toFile(const Triangle& symmetric) const;

  /// Of a mask of held axes. There is none if what it holds lies aslant to the run's axes.
  std::optional<std::uint32_t> heldInRun(std::uint32_t held) const;
  std::uint32_t heldInFile(std::uint32_t held) const;
};

}  // namespace comd
