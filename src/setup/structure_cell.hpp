// From the cell of a structure file, in any orientation, to that of the run.
#pragma once

#include "formats/structure_file.hpp"
#include "parallel/communicator.hpp"
#include "physics/orientation.hpp"
#include "setup/config.hpp"

namespace comd {

struct StructureCell {
  Orientation orientation;
  Triangle cell;  // an open edge that the file lacks is as long as the atoms reach
  Axes periodic;

  /// All ranks make it together, and on bad input all throw InputError.
  StructureCell(const Structure& structure, const Config& config, const Communicator& ranks);

  Box box() const { return {cell, Precision::fp64, periodic}; }
  /// A position of the file, from however far away: inside `box()`, and on its grid.
  Vec3 wrapped(const Box& box, const Vec3& position) const;
};

}  // namespace comd
