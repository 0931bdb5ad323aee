#include "setup/structure_cell.hpp"

#include <algorithm>

#include "support/errors.hpp"

namespace comd {
namespace {

void refuseHoldingAslant(const Structure& structure, const Orientation& orientation,
                         const std::string& name, const Communicator& ranks) {
  const auto isAslant = [&](const StructureAtom& atom) {
    return atom.held != 0 && !orientation.heldInRun(atom.held);
  };
  if (!ranks.max(std::ranges::any_of(structure.atoms, isAslant))) return;
  throw InputError(
      "{} holds atoms along single axes, but its cell is rotated: turn it so that a lies along x "
      "and b in the xy plane",
      name);
}

}  // namespace

StructureCell::StructureCell(const Structure& structure, const Config& config,
                             const Communicator& ranks)
    : orientation(Orientation::of(structure.cell)),
      periodic(config.periodic.value_or(structure.periodic)) {
  const auto& [a, b, c] = structure.cell;
  cell = fromColumns(orientation.toRun(a), orientation.toRun(b), orientation.toRun(c));
  Bounds bounds;
  for (const StructureAtom& atom : structure.atoms) bounds.add(orientation.toRun(atom.position));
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
  if (!config.freeze.release) refuseHoldingAslant(structure, orientation, config.structure, ranks);
}

StructureCell::StructureCell(const Structure& structure, const Orientation& orientation,
                             const Box& box, const Communicator& ranks)
    : orientation(orientation), cell(box.cell()), periodic(box.periodic()) {
  refuseHoldingAslant(structure, orientation, "what is added", ranks);
}

AtomState StructureCell::Placer::operator()(const StructureAtom& atom, const Vec3& offset) const {
  const Orientation& orientation = cell_.orientation;
  AtomState state{.id = atom.id,
                  .held = orientation.heldInRun(atom.held).value_or(heldWholly),
                  .position = box_.wrap(box_.snap(cell_.wrapped(ofFile_, atom.position) + offset)),
                  .velocity = orientation.toRun(atom.motion)};
  // Unwrapped, it lies where the file has it.
  const Vec3 unwrapped = orientation.toRun(atom.position + atom.unwrapping) + offset;
  const Vec3 image = times(toFractions_, unwrapped - state.position);
  for (int axis = 0; axis < 3; ++axis) {
    if (box_.periodic()[axis])
      state.image[axis] = static_cast<int>(std::clamp(std::rint(image[axis]), -2e9, 2e9));
  }
  return state;
}

Vec3 StructureCell::wrapped(const Box& box, const Vec3& position) const {
  Vec3 p = orientation.toRun(position);
  const std::array<Vec3, 3> edges = columnsOf(box.cell());
  for (const int axis : {2, 1, 0}) {
    if (!periodic[axis] || (p[axis] > 0 && p[axis] < edges[axis][axis])) continue;
    const double rest = std::fmod(p[axis], edges[axis][axis]);  // which is exact
    p = p - edges[axis] * std::rint((p[axis] - rest) / edges[axis][axis]);
    p[axis] = rest;
  }
  return box.wrap(box.snap(p));
}

}  // namespace comd
