#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>

#include "support/triangle.hpp"

namespace comd {

/// The lines of a LAMMPS data file that give its box.
inline std::string dataBoxLines(const Vec3& low, const Vec3& high,
                                const std::optional<Vec3>& tilt) {
  std::string text;
  for (int axis = 0; axis < 3; ++axis)
    text += fmt::format("{0} {1} {2}lo {2}hi\n", low[axis], high[axis], componentNames[axis]);
  return tilt ? text + fmt::format("{} {} {} xy xz yz\n", tilt->x, tilt->y, tilt->z) : text;
}

}  // namespace comd
