// What can be done to the atoms between two stages, where they are.
#pragma once

#include "domain/cell_sort.hpp"
#include "domain/list_schedule.hpp"
#include "engine/engine.hpp"
#include "parts/selection.hpp"

namespace comd {

/// In order, in the back end's memory.
struct IdList {
  const std::uint64_t* ids;
  std::size_t count;

  COMD_INLINE bool has(std::uint64_t id) const { return Term::isAmong(id, ids, count); }
};

template <Backend B>
void removeAtoms(B& backend, AtomStore& store, std::span<const std::uint64_t> sorted) {
  Buffer<std::uint64_t> memory(backend);
  const IdList ids{memory.upload(sorted), sorted.size()};
  const AtomView atoms = store.view(), target = store.sortTarget();
  Buffer<std::uint32_t> starts(backend);
  sortByCell(
      backend, store.owned(), 1, starts,
      [=] COMD_SHARED(std::size_t i) { return ids.has(atoms.id[i]) ? 1U : 0U; },
      [=] COMD_SHARED(std::size_t i, std::uint32_t place) {
        target.setState(place, atoms.state(i));
      });
  store.adoptSortTarget(starts.download(2)[1]);
}

/// A Freeze, for a kernel.
class Freezing {
 public:
  /// A Layer, across the axes of the file.
  struct Slab {
    int axis;
    double low, high;
  };

  Freezing(const Freeze& freeze, const Box& box, const Orientation& orientation,
           Buffer<Slab>& memory)
      : box_(box), axes_(orientation.axes), count_(freeze.layers.size()), release_(freeze.release) {
    std::vector<Slab> slabs;
    for (const Layer& layer : freeze.layers) slabs.push_back({layer.axis, layer.low, layer.high});
    slabs_ = memory.upload(slabs);
  }

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, Census& census) const {
    const std::uint32_t held = heldAxes(atoms, i);
    Census one{
        isInLayer(atoms, i) ? 1U : 0U, {held & 1, held >> 1 & 1, held >> 2}, atoms.id[i] + 1};
    one.places.add(placeOf(atoms, i));
    census.merge(one);
  }

  COMD_INLINE std::uint32_t heldAxes(const AtomView& atoms, std::size_t i) const {
    if (isInLayer(atoms, i)) return heldWholly;
    return release_ ? 0 : atoms.heldAxes(i);
  }

 private:
  COMD_INLINE Vec3 placeOf(const AtomView& atoms, std::size_t i) const {
    const Vec3 p =
        atoms.image ? unwrappedPosition(atoms.state(i), box_) : box_.wrap(atoms.position[i]);
    return axes_[0] * p.x + axes_[1] * p.y + axes_[2] * p.z;
  }
  COMD_INLINE bool isInLayer(const AtomView& atoms, std::size_t i) const {
    const Vec3 place = placeOf(atoms, i);
    for (std::size_t k = 0; k < count_; ++k) {
      if (place[slabs_[k].axis] >= slabs_[k].low && place[slabs_[k].axis] <= slabs_[k].high)
        return true;
    }
    return false;
  }

  Box box_;
  std::array<Vec3, 3> axes_;
  const Slab* slabs_;
  std::size_t count_;
  bool release_;
};

template <Backend B>
void freezeAtoms(B& backend, AtomStore& store, const Freezing& freezing) {
  const AtomView atoms = store.view();
  if (atoms.held == nullptr) return;
  backend.forEach(store.owned(), [=] COMD_SHARED(std::size_t i) {
    atoms.held[i] = static_cast<std::uint8_t>(freezing.heldAxes(atoms, i));
    atoms.velocity.set(i, freePart(atoms.velocity[i], atoms.held[i]));
  });
}

/// Takes the image of an atom's target that is nearest to it, so that its lists may hold, and finds
/// the longest move since they were built, squared.
struct Jump {
  Box box;
  const Vec3* targets;          // by id
  const std::uint8_t* species;  // likewise, or null

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, Largest& longest) const {
    const Vec3 from = atoms.position[i], target = targets[atoms.id[i]];
    const Vec3 to = target + box.shiftOf(box.split(from - target + box.edges() * 0.5).image);
    const Vec3 travel = travelOf(atoms, i) + (to - from);
    atoms.position.set(i, to);
    if (species != nullptr) atoms.species[i] = species[atoms.id[i]];
    longest.merge({dot(travel, travel)});
  }
};

}  // namespace comd
