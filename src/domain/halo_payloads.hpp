// What can travel for a ghost: `width` numbers, of which `load` and `store` take one at a time.
#pragma once

#include "physics/atoms.hpp"

namespace comd {

struct PositionPayload {
  static constexpr int width = 3;
  COMD_INLINE static double load(const AtomView& atoms, std::size_t i, int axis,
                                 const Vec3& shift) {
    return atoms.position.along(axis)[i] + shift[axis];
  }
  COMD_INLINE static void store(const AtomView& atoms, std::size_t i, int axis, double number) {
    atoms.position.along(axis)[i] = number;
  }
};

struct DerivativePayload {
  static constexpr int width = 1;
  COMD_INLINE static double load(const AtomView& atoms, std::size_t i, int, const Vec3&) {
    return atoms.embeddingDerivative[i];
  }
  COMD_INLINE static void store(const AtomView& atoms, std::size_t i, int, double number) {
    atoms.embeddingDerivative[i] = number;
  }
};

struct SpeciesPayload {
  static constexpr int width = 1;
  COMD_INLINE static double load(const AtomView& atoms, std::size_t i, int, const Vec3&) {
    return atoms.species[i];
  }
  COMD_INLINE static void store(const AtomView& atoms, std::size_t i, int, double number) {
    atoms.species[i] = static_cast<std::uint8_t>(number);
  }
};

}  // namespace comd
