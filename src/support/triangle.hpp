// The upper triangle of a 3 × 3 matrix: a cell, a strain, or all that a symmetric tensor holds.
//
//   | xx xy xz |      components 0 to 2 are the diagonal,
//   |    yy yz |      and 3 to 5 are xy, xz and yz
//   |       zz |
#pragma once

#include <array>

#include "support/vec3.hpp"

namespace comd {

inline constexpr int componentCount = 6;
inline constexpr std::array<const char*, componentCount> componentNames{"x",  "y",  "z",
                                                                        "xy", "xz", "yz"};
COMD_INLINE constexpr int rowOf(int component) { return component < 3 ? component : component / 5; }
COMD_INLINE constexpr int columnOf(int component) {
  return component < 3 ? component : component == 3 ? 1 : 2;
}

template <class T>
struct TriangleOf {
  Triple<T> diagonal, tilt;

  COMD_INLINE T& operator[](int k) { return k < 3 ? diagonal[k] : tilt[k - 3]; }
  COMD_INLINE const T& operator[](int k) const { return k < 3 ? diagonal[k] : tilt[k - 3]; }
  bool operator==(const TriangleOf&) const = default;

  COMD_INLINE friend TriangleOf operator+(const TriangleOf& a, const TriangleOf& b) {
    return {a.diagonal + b.diagonal, a.tilt + b.tilt};
  }
  COMD_INLINE friend TriangleOf operator-(const TriangleOf& a, const TriangleOf& b) {
    return {a.diagonal - b.diagonal, a.tilt - b.tilt};
  }
  COMD_INLINE friend TriangleOf operator*(const TriangleOf& a, const T& factor) {
    return {a.diagonal * factor, a.tilt * factor};
  }
};

using Triangle = TriangleOf<double>;

/// Over the six components.
inline double dot(const Triangle& a, const Triangle& b) {
  return dot(a.diagonal, b.diagonal) + dot(a.tilt, b.tilt);
}
inline double trace(const Triangle& a) { return a[0] + a[1] + a[2]; }

/// v⊗v
COMD_INLINE Triangle outer(const Vec3& v) {
  return {{v.x * v.x, v.y * v.y, v.z * v.z}, {v.x * v.y, v.x * v.z, v.y * v.z}};
}

COMD_INLINE Vec3 symmetricTimes(const Triangle& m, const Vec3& v) {
  return {dot({m[0], m[3], m[4]}, v), dot({m[3], m[1], m[5]}, v), dot({m[4], m[5], m[2]}, v)};
}

// In what follows, the lower triangle is zero.

COMD_INLINE Vec3 times(const Triangle& m, const Vec3& v) {
  return {m[0] * v.x + m[3] * v.y + m[4] * v.z, m[1] * v.y + m[5] * v.z, m[2] * v.z};
}

/// The columns, which for a cell are its edges a, b and c.
inline std::array<Vec3, 3> columnsOf(const Triangle& m) {
  return {{{m[0], 0, 0}, {m[3], m[1], 0}, {m[4], m[5], m[2]}}};
}
inline Triangle fromColumns(const Vec3& a, const Vec3& b, const Vec3& c) {
  return {{a.x, b.y, c.z}, {b.x, c.x, c.y}};
}

inline Triangle times(const Triangle& m, const Triangle& other) {
  const auto [a, b, c] = columnsOf(other);
  return fromColumns(times(m, a), times(m, b), times(m, c));
}

COMD_INLINE Triangle inverse(const Triangle& m) {
  return {
      {1 / m[0], 1 / m[1], 1 / m[2]},
      {-m[3] / (m[0] * m[1]), (m[3] * m[5] / m[1] - m[4]) / (m[0] * m[2]), -m[5] / (m[1] * m[2])}};
}

/// The ε for which `to` = (1 + ε)·`from`.
inline Triangle displacementGradient(const Triangle& from, const Triangle& to) {
  return times(to - from, inverse(from));
}

}  // namespace comd
