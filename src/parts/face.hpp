// A plane across an open axis, which has the atoms on one side: where a wall stands.
#pragma once

#include "parts/fix.hpp"

namespace comd {

struct Face {
  std::string name;        // "xlo" has the atoms above it, "xhi" below it, and so on
  MaybeSchedule position;  // Å; by default that face of the box

  /// At one step.
  struct Plane {
    int axis;
    double position, inward;

    COMD_INLINE double distanceOf(const Atom& atom) const {
      return (atom.place()[axis] - position) * inward;
    }
    COMD_INLINE Vec3 normal() const {
      return {axis == 0 ? inward : 0, axis == 1 ? inward : 0, axis == 2 ? inward : 0};
    }
  };

  Fields fields() { return {{"face", &name}, {"position", &position}}; }

  void check(const Box& box) const {
    if (axis() < 0 || (name.substr(1) != "lo" && name.substr(1) != "hi"))
      throw InputError(std::string("its face must be xlo, xhi, ylo, yhi, zlo or zhi"));
    if (box.periodic()[axis()])
      throw InputError("a wall cannot stand across " + name.substr(0, 1) + ", which is periodic");
  }

  Plane at(const Step& step) const {
    const bool isLow = name.ends_with("lo");
    const double ofBox = step.space.corner[axis()] + (isLow ? 0 : step.space.box.edges()[axis()]);
    return {axis(), position ? step(*position) : ofBox, isLow ? 1.0 : -1.0};
  }

 private:
  int axis() const { return axisNamed(name.substr(0, 1)); }
};

}  // namespace comd
