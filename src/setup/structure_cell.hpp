// From the cell of a structure file, in any orientation, to that of the run.
#pragma once

#include "formats/structure_file.hpp"
#include "parallel/communicator.hpp"
#include "physics/atoms.hpp"
#include "physics/orientation.hpp"
#include "settings/config.hpp"

namespace comd {

struct StructureCell {
  Orientation orientation;
  Triangle cell;  // an open edge that the file lacks is as long as the atoms reach
  Axes periodic;

  /// All ranks make it together, and on bad input all throw InputError.
  StructureCell(const Structure& structure, const Config& config, const Communicator& ranks);

  /// For atoms that join others in `box`.
  StructureCell(const Structure& structure, const Orientation& orientation, const Box& box,
                const Communicator& ranks);

  Box box() const { return {cell, Precision::fp64, periodic}; }
  /// A position of the file, from however far away: inside `box()`, and on its grid.
  Vec3 wrapped(const Box& box, const Vec3& position) const;

  /// Makes atoms of the run from those of the file, whose `motion` must be a velocity by now.
  class Placer {
   public:
    Placer(const StructureCell& cell, const Box& box)
        : cell_(cell), ofFile_(cell.box()), box_(box), toFractions_(inverse(box.cell())) {}

    /// Without its species. `offset` is that of its copy of the structure.
    AtomState operator()(const StructureAtom& atom, const Vec3& offset = {}) const;

   private:
    const StructureCell& cell_;
    Box ofFile_, box_;
    Triangle toFractions_;
  };
};

}  // namespace comd
