#include "physics/orientation.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "physics/atoms.hpp"

namespace comd {
namespace {

/// What is left of `v` at right angles to some unit vectors.
Vec3 across(Vec3 v, std::span<const Vec3> units) {
  for (const Vec3& unit : units) v = v - unit * dot(unit, v);
  return v;
}

Vec3 normalized(const Vec3& v) {
  const double length = lengthOf(v);
  return length > 0 ? Vec3{v.x / length, v.y / length, v.z / length} : v;
}

}  // namespace

Orientation Orientation::of(std::array<Vec3, 3> edges) {
  Orientation turned;
  std::vector<Vec3> done;
  for (int k = 0; k < 3; ++k) {
    if (edges[k] != Vec3{}) turned.axes[k] = done.emplace_back(normalized(across(edges[k], done)));
  }
  const auto room = [&](const Vec3& v) { return dot(across(v, done), v); };
  for (int k = 0; k < 3; ++k) {
    if (edges[k] != Vec3{}) continue;
    const Vec3 start = room(turned.axes[k]) > 0.3 ? turned.axes[k]
                                                  : std::ranges::max(Orientation{}.axes, {}, room);
    turned.axes[k] = done.emplace_back(normalized(across(start, done)));
  }
  return turned;
}

std::optional<std::uint32_t> Orientation::heldInRun(std::uint32_t held) const {
  constexpr double rounding = 1e-12;
  std::uint32_t turned = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 free = freePart(axes[axis], held), rest = axes[axis] - free;
    if (std::min(dot(free, free), dot(rest, rest)) > rounding) return {};
    if (dot(rest, rest) > rounding) turned |= 1U << axis;
  }
  return turned;
}

std::uint32_t Orientation::heldInFile(std::uint32_t held) const {
  std::uint32_t turned = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 free = freePart({axes[0][axis], axes[1][axis], axes[2][axis]}, held);
    if (dot(free, free) < 0.5) turned |= 1U << axis;
  }
  return turned;
}

Triangle Orientation::toFile(const Triangle& symmetric) const {
  if (!turns()) return symmetric;
  Triangle turned;
  for (int k = 0; k < componentCount; ++k) {
    for (int part = 0; part < componentCount; ++part) {
      const Vec3 &a = axes[rowOf(part)], &b = axes[columnOf(part)];
      const double both = a[rowOf(k)] * b[columnOf(k)] + b[rowOf(k)] * a[columnOf(k)];
      turned[k] += symmetric[part] * (part < 3 ? both / 2 : both);
    }
  }
  return turned;
}

}  // namespace comd
