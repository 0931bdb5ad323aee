#include "setup/held_atoms.hpp"

#include "support/errors.hpp"

namespace comd {

void Holder::apply(std::vector<AtomState>& atoms,
                   const std::function<Vec3(std::size_t)>& placeOf) const {
  if (freeze_.release) {
    for (AtomState& atom : atoms) atom.held = 0;
  }
  for (const Layer& layer : freeze_.layers) {
    bool holdsAny = false;
    Bounds bounds;
    for (std::size_t k = 0; k < atoms.size(); ++k) {
      const Vec3 place = placeOf(k);
      bounds.add(place);
      if (place[layer.axis] < layer.low || place[layer.axis] > layer.high) continue;
      atoms[k].held = heldWholly;
      holdsAny = true;
    }
    if (!ranks_.max(holdsAny)) refuseEmptyLayer(layer, ranks_.merged(bounds).region);
  }
  for (AtomState& atom : atoms) atom.velocity = freePart(atom.velocity, atom.held);
}

void refuseEmptyLayer(const Layer& layer, const Region& places) {
  throw InputError("--freeze '{}' holds no atom: they lie from {} = {:.6g} to {:.6g}", layer.text,
                   componentNames[layer.axis], places.low[layer.axis], places.high[layer.axis]);
}

Triple<std::uint64_t> countHeld(const std::vector<AtomState>& atoms, const Communicator& ranks) {
  Triple<std::uint64_t> held;
  for (const AtomState& atom : atoms) {
    for (int axis = 0; axis < 3; ++axis) held[axis] += atom.held >> axis & 1;
  }
  return {ranks.sum(held.x), ranks.sum(held.y), ranks.sum(held.z)};
}

}  // namespace comd
