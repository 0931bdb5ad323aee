// Atoms: as records, for moving a few, and as views of a back end's arrays, for computing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "physics/receipts.hpp"
#include "support/triangle.hpp"

namespace comd {

inline constexpr int mostSpecies = 16;
static_assert(mostSpecies <= 256, "a species is kept in a byte");

template <class T>
using BySpecies = std::array<T, mostSpecies>;

/// Where an atom came from. Only a run that unwraps its atoms keeps this: see trails.hpp.
struct Trail {
  Vec3 origin;  // Å, from which its displacement counts
  Int3 image;   // unwrapped, it lies at its position + H·image
  std::uint32_t unused = 0;
};

/// All that the future of an atom depends on, and its past.
struct AtomState {
  std::uint64_t id = 0;
  std::uint32_t species = 0;
  std::uint32_t held = 0;  // a bit for each axis along which it must not move
  Vec3 position;           // Å
  Vec3 velocity;           // Å/fs
  Trail trail;
};

inline constexpr std::uint32_t heldWholly = 7;

/// A velocity or force, without its components along the `held` axes.
COMD_INLINE Vec3 freePart(const Vec3& v, std::uint32_t held) {
  return {zeroUnless((held & 1) == 0, v.x), zeroUnless((held & 2) == 0, v.y),
          zeroUnless((held & 4) == 0, v.z)};
}

/// Checkpoints and messages hold atoms as they lie in memory, the former with their trails apart.
inline constexpr std::size_t savedAtomBytes = 64;
static_assert(offsetof(AtomState, trail) == savedAtomBytes && sizeof(Trail) == 40 &&
              std::is_trivially_copyable_v<AtomState>);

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

template <class T>
struct Columns {
  T *x, *y, *z;

  COMD_INLINE Triple<T> operator[](std::size_t i) const { return {x[i], y[i], z[i]}; }
  COMD_INLINE T* along(int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  COMD_INLINE void set(std::size_t i, const Triple<T>& value) const {
    x[i] = value.x;
    y[i] = value.y;
    z[i] = value.z;
  }
};

/// Atoms that are next to each other in the arrays.
struct AtomRun {
  std::size_t first, count;
};

/// A rank's own atoms come first. Ghosts follow them in `position`, `species` and
/// `embeddingDerivative`.
struct AtomView {
  std::uint64_t* id;
  std::uint8_t* species;
  Columns<double> position;
  Columns<double> velocity;
  Columns<double> force;
  Columns<std::uint32_t> listedAt;  // coarse coordinates when the lists were built
  double* embeddingDerivative;      // F'(ρ)
  double* density;                  // this and the next two are filled on measured steps only
  double* energy;
  double* virial;
  DensityReceipt* densityReceipt;  // a pair potential leaves its count of pairs there when measured
  std::uint16_t* forceReceipt;
  std::uint8_t* held;                         // null if no atom is
  Columns<double> normalStress, shearStress;  // these are there only once the stress is asked for
  std::uint16_t* stressReceipt;
  Trail* trail;  // null unless the run keeps them

  COMD_INLINE std::uint32_t heldAxes(std::size_t i) const { return held != nullptr ? held[i] : 0; }
  COMD_INLINE Triangle stress(std::size_t i) const { return {normalStress[i], shearStress[i]}; }
  COMD_INLINE AtomState state(std::size_t i) const {
    AtomState atom{id[i], species[i], heldAxes(i), position[i], velocity[i]};
    if (trail != nullptr) atom.trail = trail[i];
    return atom;
  }
  COMD_INLINE void setState(std::size_t i, const AtomState& atom) const {
    id[i] = atom.id;
    species[i] = static_cast<std::uint8_t>(atom.species);
    if (held != nullptr) held[i] = static_cast<std::uint8_t>(atom.held);
    if (trail != nullptr) trail[i] = atom.trail;
    position.set(i, atom.position);
    velocity.set(i, atom.velocity);
  }
  COMD_INLINE AtomResult result(std::size_t i, bool withStress = false) const {
    AtomResult found{force[i], density[i], energy[i], virial[i], densityReceipt[i].pairs()};
    if (withStress) found.stress = stress(i);
    return found;
  }
};

}  // namespace comd
