// How a column travels to ghosts: as `width` numbers, of which `load` and `store` take one at a
// time.
#pragma once

#include "physics/columns.hpp"

namespace comd {

/// A ghost lies a few edges of the box away from its atom.
struct PositionPayload {
  static constexpr int width = 3;
  TripleArrays<double> position;

  COMD_INLINE double load(std::size_t i, int axis, const Vec3& shift) const {
    return position.along(axis)[i] + shift[axis];
  }
  COMD_INLINE void store(std::size_t i, int axis, double number) const {
    position.along(axis)[i] = number;
  }
};

/// One array of any other column, bit for bit.
template <class Word>
struct ArrayPayload {
  static constexpr int width = 1;
  Word* array;

  COMD_INLINE double load(std::size_t i, int /*axis*/, const Vec3& /*shift*/) const {
    return array[i];
  }
  COMD_INLINE void store(std::size_t i, int /*axis*/, double number) const {
    array[i] = static_cast<Word>(number);
  }
};

/// Calls `visit` with each payload that a column takes.
template <class Visitor>
void forEachPayload(Column column, const AtomView& atoms, const Visitor& visit) {
  if (column == Column::position) return visit(PositionPayload{atoms.position});
  const ColumnInfo& info = infoOf(column);
  for (int axis = 0; axis < info.arrays; ++axis) {
    void* array = info.arrayIn(atoms, axis);
    if (info.width == 8) visit(ArrayPayload<double>{static_cast<double*>(array)});
    if (info.width == 4) visit(ArrayPayload<std::uint32_t>{static_cast<std::uint32_t*>(array)});
    if (info.width == 1) visit(ArrayPayload<std::uint8_t>{static_cast<std::uint8_t*>(array)});
  }
}

}  // namespace comd
