#pragma once

#include <cmath>

#include "support/portable.hpp"

namespace comd {

template <class T>
struct Triple {
  T x{}, y{}, z{};

  COMD_INLINE T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  COMD_INLINE const T& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  bool operator==(const Triple&) const = default;

  COMD_INLINE friend Triple operator+(const Triple& a, const Triple& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  COMD_INLINE friend Triple operator-(const Triple& a, const Triple& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  COMD_INLINE friend Triple operator*(const Triple& a, const T& factor) {
    return {a.x * factor, a.y * factor, a.z * factor};
  }
};

using Vec3 = Triple<double>;
using Int3 = Triple<int>;
using Axes = Triple<bool>;
inline constexpr Axes allAxes{true, true, true};

template <class T>
COMD_INLINE T dot(const Triple<T>& a, const Triple<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

COMD_INLINE double lengthOf(const Vec3& v) { return std::sqrt(dot(v, v)); }
COMD_INLINE Vec3 unitAlong(const Vec3& v) { return v * (1 / lengthOf(v)); }

COMD_INLINE Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

COMD_INLINE Triple<float> toFloat(const Vec3& a) {
  return {static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z)};
}

COMD_INLINE Vec3 toDouble(const Triple<float>& a) { return {a.x, a.y, a.z}; }

/// x·y·z, in a type wide enough for it.
template <class Wide, class T>
COMD_INLINE Wide product(const Triple<T>& a) {
  return static_cast<Wide>(a.x) * static_cast<Wide>(a.y) * static_cast<Wide>(a.z);
}

}  // namespace comd
