// Unwrapped positions and displacements. Wrapping an atom counts the faces that it has crossed.
// Ranks wrap at different times, so whatever is derived from that count starts from the wrapped
// atom.
#pragma once

#include "physics/atoms.hpp"
#include "physics/box.hpp"
#include "physics/exact_sums.hpp"

namespace comd {

COMD_INLINE AtomState wrapped(AtomState atom, const Box& box) {
  const Box::Wrapped place = box.split(atom.position);
  atom.position = place.inside;
  atom.image = atom.image + place.image;
  return atom;
}

COMD_INLINE Vec3 unwrappedPosition(const AtomState& atom, const Box& box) {
  const AtomState inside = wrapped(atom, box);
  return inside.position + box.shiftOf(inside.image);
}

/// The origin moves with a box that changes, so this leaves out the strain.
COMD_INLINE Vec3 displacementOf(const AtomState& atom, const Box& box) {
  return unwrappedPosition(atom, box) - atom.origin;
}

struct MeanSquareDisplacement {
  std::uint64_t atoms = 0;
  WideSum whole, rest;  // in units of `large`, and in Å²: an atom may fly 10^7 Å

  COMD_INLINE void add(const Vec3& displacement) {
    const double squared = dot(displacement, displacement);
    const double units = std::floor(squared / large);
    merge({1, WideSum(units), WideSum(squared - units * large)});
  }
  COMD_INLINE void merge(const MeanSquareDisplacement& other) {
    atoms += other.atoms;
    whole += other.whole;
    rest += other.rest;
  }
  /// In Å².
  double value() const {
    return atoms > 0 ? (whole.value() * large + rest.value()) / static_cast<double>(atoms) : 0;
  }

  static constexpr double large = 0x1p32;
};

}  // namespace comd
