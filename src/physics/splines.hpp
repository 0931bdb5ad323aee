// From a function's values at evenly spaced points to polynomials between them, on the host.
#pragma once

#include <algorithm>
#include <vector>

#include "physics/tables.hpp"

namespace comd {

using Points = std::vector<double>;
using Cubic = std::array<double, 4>;

/// Stands for the infinities that real files hold at r = 0. It is far out of any sum's range, yet
/// differences of it stay finite, even in float.
inline constexpr double wall = 1e30;

inline double tamed(double value) {
  return std::isnan(value) ? wall : std::clamp(value, -wall, wall);
}

inline Points tamed(Points points) {
  for (double& point : points) point = tamed(point);
  return points;
}

/// CoMD repeats a table's end values beyond both ends.
inline double pointAt(const Points& v, int i) {
  return v[std::clamp<int>(i, 0, std::ssize(v) - 1)];
}
inline double centredDifference(const Points& v, int i) {
  return (pointAt(v, i + 1) - pointAt(v, i - 1)) / 2;
}

/// LAMMPS's derivative at a point: fourth order where there is room.
inline double knotDerivative(const Points& v, int i) {
  const int last = static_cast<int>(v.size()) - 1;
  if (i == 0) return v[1] - v[0];
  if (i == last) return v[last] - v[last - 1];
  if (i == 1 || i == last - 1) return centredDifference(v, i);
  return (v[i - 2] - v[i + 2] + 8 * (v[i + 1] - v[i - 1])) / 12;
}

/// The cubic from point i to the next. The last point has only a value and a derivative.
inline Cubic cubicAt(const Points& v, int i) {
  if (i + 1 == std::ssize(v)) return {v[i], knotDerivative(v, i), 0, 0};
  return hermite(v[i], knotDerivative(v, i), v[i + 1], knotDerivative(v, i + 1));
}

}  // namespace comd
