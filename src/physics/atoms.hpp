// Atoms: as records, for moving a few, and as views of a back end's arrays, for computing. Both
// have a member for each column of columns.inc.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "physics/receipts.hpp"
#include "settings/choices.hpp"
#include "support/triangle.hpp"

namespace comd {

static_assert(mostSpecies <= 256, "a species is kept in a byte");

template <class T>
using BySpecies = std::array<T, mostSpecies>;

/// A record widens a byte to a word, so that it has no gaps.
template <class T>
using InRecord = std::conditional_t<std::is_same_v<T, std::uint8_t>, std::uint32_t, T>;

/// All that the future of an atom depends on, and its past.
struct AtomState {
#define STATE(Type, name, ...) InRecord<Type> name{};
#define OPTIONAL_STATE STATE
#define RESULT(...)
#include "physics/columns.inc"
};

inline constexpr std::uint32_t heldWholly = 7;
inline constexpr int mostMemories = 3;

/// In one step, in Å. An atom that would go further stays put and fails the run, so positions are
/// always finite and near their cells.
inline constexpr double longestMove = 1;

/// A velocity or force, without its components along the `held` axes.
COMD_INLINE Vec3 freePart(const Vec3& v, std::uint32_t held) {
  return {zeroUnless((held & 1) == 0, v.x), zeroUnless((held & 2) == 0, v.y),
          zeroUnless((held & 4) == 0, v.z)};
}

/// What the pair passes work out for an atom.
struct AtomResult {
  Vec3 force;  // eV/Å
  double density = 0;
  double energy = 0;  // eV
  double virial = 0;  // Σ r·dE/dr over its pairs, eV
  std::uint64_t pairs = 0;
  Triangle stress;  // Σ d⊗d·(dE/dr)/r over its pairs, eV, if the stress pass has run

  bool operator==(const AtomResult&) const = default;
};

struct AtomRecord {
  AtomState state;
  AtomResult result;
};

/// A column of Triples is an array for each axis.
template <class T>
struct TripleArrays {
  T *x, *y, *z;

  COMD_INLINE explicit operator bool() const { return x != nullptr; }
  /// It is const, so that assigning to this copy does not compile: `set` writes.
  // NOLINTNEXTLINE(readability-const-return-type)
  COMD_INLINE const Triple<T> operator[](std::size_t i) const { return {x[i], y[i], z[i]}; }
  COMD_INLINE T* along(int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  COMD_INLINE void set(std::size_t i, const Triple<T>& value) const {
    x[i] = value.x;
    y[i] = value.y;
    z[i] = value.z;
  }
};

template <class T>
struct ColumnOf {
  using Number = T;
  using Arrays = T*;
  COMD_INLINE static void set(Arrays array, std::size_t i, InRecord<T> value) {
    array[i] = static_cast<T>(value);
  }
};
template <class T>
struct ColumnOf<Triple<T>> {
  using Number = T;
  using Arrays = TripleArrays<T>;
  COMD_INLINE static void set(const Arrays& arrays, std::size_t i, const Triple<T>& value) {
    arrays.set(i, value);
  }
};

/// Atoms that are next to each other in the arrays.
struct AtomRun {
  std::size_t first, count;
};

/// A rank's own atoms come first. Ghosts follow them in the columns that have any.
struct AtomView {
#define STATE(Type, name, ...) ColumnOf<Type>::Arrays name;
#define OPTIONAL_STATE STATE
#define RESULT STATE
#include "physics/columns.inc"

  COMD_INLINE std::uint32_t heldAxes(std::size_t i) const { return held != nullptr ? held[i] : 0; }
  COMD_INLINE std::uint32_t groupsOf(std::size_t i) const {
    return groups != nullptr ? groups[i] : 0;
  }
  COMD_INLINE const TripleArrays<double>& memory(int slot) const {
    return slot == 0 ? memory0 : slot == 1 ? memory1 : memory2;
  }
  COMD_INLINE Triangle stress(std::size_t i) const { return {normalStress[i], shearStress[i]}; }

  COMD_INLINE AtomState state(std::size_t i) const {
    AtomState atom;
#define STATE(Type, name, ...) atom.name = name[i];
#define OPTIONAL_STATE(Type, name, ...) \
  if (name) atom.name = name[i];
#define RESULT(...)
#include "physics/columns.inc"
    return atom;
  }
  COMD_INLINE void setState(std::size_t i, const AtomState& atom) const {
#define STATE(Type, name, ...) ColumnOf<Type>::set(name, i, atom.name);
#define OPTIONAL_STATE(Type, name, ...) \
  if (name) ColumnOf<Type>::set(name, i, atom.name);
#define RESULT(...)
#include "physics/columns.inc"
  }
  COMD_INLINE AtomResult result(std::size_t i, bool withStress = false) const {
    AtomResult found{force[i], density[i], energy[i], virial[i], pairReceipt[i].pairs()};
    if (withStress) found.stress = stress(i);
    return found;
  }
};

}  // namespace comd
