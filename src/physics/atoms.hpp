// Atoms: as records, for moving a few, and as views of a back end's arrays, for computing.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "physics/receipts.hpp"
#include "support/vec3.hpp"

namespace comd {

inline constexpr int mostSpecies = 16;
static_assert(mostSpecies <= 256, "a species is kept in a byte");

template <class T>
using BySpecies = std::array<T, mostSpecies>;

/// All that the future of an atom depends on.
struct AtomState {
  std::uint64_t id = 0;
  std::uint64_t species = 0;
  Vec3 position;  // Å
  Vec3 velocity;  // Å/fs
};

/// Checkpoints and messages hold atoms as they lie in memory.
static_assert(sizeof(AtomState) == 64 && std::is_trivially_copyable_v<AtomState>);

/// What the pair passes work out for an atom.
struct AtomResult {
  Vec3 force;  // eV/Å
  double density = 0;
  double energy = 0;  // eV
  double virial = 0;  // Σ r·dE/dr over its pairs, eV
  std::uint64_t pairs = 0;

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

  COMD_INLINE AtomState state(std::size_t i) const {
    return {id[i], species[i], position[i], velocity[i]};
  }
  COMD_INLINE void setState(std::size_t i, const AtomState& atom) const {
    id[i] = atom.id;
    species[i] = static_cast<std::uint8_t>(atom.species);
    position.set(i, atom.position);
    velocity.set(i, atom.velocity);
  }
  COMD_INLINE AtomResult result(std::size_t i) const {
    return {force[i], density[i], energy[i], virial[i], densityReceipt[i].pairs()};
  }
};

}  // namespace comd
