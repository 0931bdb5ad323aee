// Unwrapped positions and displacements. Wrapping an atom counts the faces that it has crossed.
// Ranks wrap at different times, so whatever is derived from a trail starts from the wrapped atom.
#pragma once

#include "physics/atoms.hpp"
#include "physics/box.hpp"
#include "physics/exact_sums.hpp"
#include "support/hash.hpp"

namespace comd {

COMD_INLINE AtomState wrapped(AtomState atom, const Box& box) {
  const Box::Wrapped place = box.split(atom.position);
  atom.position = place.inside;
  atom.trail.image = atom.trail.image + place.image;
  return atom;
}

COMD_INLINE Vec3 unwrappedPosition(const AtomState& atom, const Box& box) {
  const AtomState inside = wrapped(atom, box);
  return inside.position + box.shiftOf(inside.trail.image);
}

/// The origin moves with a box that changes, so this leaves out the strain.
COMD_INLINE Vec3 displacementOf(const AtomState& atom, const Box& box) {
  return unwrappedPosition(atom, box) - atom.trail.origin;
}

/// Of a wrapped atom. Their wrapping sum guards the trails, as the state checksum guards the rest.
COMD_INLINE std::uint64_t unwrappingHash(const AtomState& atom) {
  std::uint64_t hash = scramble(~atom.id);
  for (int axis = 0; axis < 3; ++axis) {
    hash = extendHash(hash, bitsOf(atom.trail.origin[axis] + 0.0));
    hash = extendHash(hash, static_cast<std::uint32_t>(atom.trail.image[axis]));
  }
  return hash;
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
