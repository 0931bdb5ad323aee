#include "setup/structure_cell.hpp"

#include <algorithm>

#include "physics/atoms.hpp"
#include "support/errors.hpp"

namespace comd {

StructureCell::StructureCell(const Structure& structure, const Config& config,
                             const Communicator& ranks)
    : orientation(Orientation::of(structure.cell)),
      periodic(config.periodic.value_or(structure.periodic)) {
  const auto& [a, b, c] = structure.cell;
  cell = fromColumns(orientation.toRun(a), orientation.toRun(b), orientation.toRun(c));
  Bounds bounds;
  bool holdsAslant = false;
  for (const StructureAtom& atom : structure.atoms) {
    bounds.add(orientation.toRun(atom.position));
    holdsAslant = holdsAslant || (atom.held != 0 && !orientation.heldInRun(atom.held));
  }
  const Vec3 size = ranks.merged(bounds).region.size();
  for (int axis = 0; axis < 3; ++axis) {
    if (structure.cell[axis] != Vec3{}) continue;
    if (periodic[axis] || config.replicate[axis] > 1) {
      throw InputError("{} gives the box no length along {}, so it cannot be {} there",
                       config.structure, componentNames[axis],
                       periodic[axis] ? "periodic" : "replicated");
    }
    constexpr double atomWidth = 2.5;  // Å
    cell[axis] = size[axis] + atomWidth;
  }
  if (ranks.max(holdsAslant) && !config.release) {
    throw InputError(
        "{} holds atoms along single axes, but its cell is rotated: turn it so that a lies along x "
        "and b in the xy plane",
        config.structure);
  }
}

Vec3 StructureCell::wrapped(const Box& box, const Vec3& position) const {
  Vec3 p = orientation.toRun(position);
  const std::array<Vec3, 3> edges = columnsOf(box.cell());
  for (const int axis : {2, 1, 0}) {
    if (!periodic[axis]) continue;
    const double rest = std::fmod(p[axis], edges[axis][axis]);  // which is exact
    p = p - edges[axis] * std::rint((p[axis] - rest) / edges[axis][axis]);
    p[axis] = rest;
  }
  return box.wrap(box.snap(p));
}

}  // namespace comd
