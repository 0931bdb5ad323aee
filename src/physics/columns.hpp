// The columns of columns.inc as a table, for the code that treats them all alike.
#pragma once

#include <string_view>
#include <vector>

#include "physics/atoms.hpp"
#include "settings/settings.hpp"
#include "support/hash.hpp"

namespace comd {

enum class Column {
#define STATE(Type, name, ...) name,
#define OPTIONAL_STATE STATE
#define RESULT STATE
#include "physics/columns.inc"
};

struct ColumnSet {
  std::uint64_t bits = 0;

  COMD_INLINE bool has(Column column) const { return (bits >> static_cast<int>(column) & 1) != 0; }
  void add(Column column) { bits |= std::uint64_t{1} << static_cast<int>(column); }
  bool operator==(const ColumnSet&) const = default;
};

struct ColumnTraits {
  /// Ghosts have it too. State travels to them at each rebuild, and a result when a pass reads it.
  bool ghosts = false;
  bool inFrames = false;     // dumps have it, under its name
  std::string_view section;  // of a checkpoint; by default it has one of its own
  bool forStress = false;    // a result that has no arrays until the stress is asked for
};

struct ColumnInfo : ColumnTraits {
  Column column;
  std::string_view name;
  int arrays;         // 1, or 3 for a Triple
  std::size_t width;  // of one number, in bytes
  bool isReal;
  std::size_t inView;  // the offset of its arrays

  // Only state has these.
  std::size_t inRecord = 0, recordBytes = 0;
  double (*numberOf)(const AtomState& atom, int axis) = nullptr;

  bool isState() const { return recordBytes > 0; }
  /// One of its arrays.
  std::byte* arrayIn(const AtomView& view, int axis) const;
  void setArray(AtomView& view, int axis, std::byte* array) const;
};

/// By Column.
const std::vector<ColumnInfo>& allColumns();
inline const ColumnInfo& infoOf(Column column) { return allColumns()[static_cast<int>(column)]; }

/// The state that the atoms have in such a stage.
ColumnSet stateColumns(const Settings& settings, bool holdsAtoms);

template <class T>
COMD_INLINE std::uint64_t withNumber(std::uint64_t hash, T number, int axis) {
  if (axis > 0) return hash;
  if constexpr (std::is_floating_point_v<T>) {
    return extendHash(hash, bitsOf(number + T(0)));  // which turns −0 into +0
  } else {
    return extendHash(hash, static_cast<std::make_unsigned_t<T>>(number));
  }
}
template <class T>
COMD_INLINE std::uint64_t withNumber(std::uint64_t hash, const Triple<T>& triple, int axis) {
  return withNumber(hash, triple[axis], 0);
}

/// Of a wrapped atom. The wrapping sum of these guards the columns that the state checksum lacks.
COMD_INLINE std::uint64_t columnsHash(const AtomState& atom, ColumnSet columns) {
  std::uint64_t hash = scramble(~atom.id);
  for (int axis = 0; axis < 3; ++axis) {
#define STATE(...)
#define OPTIONAL_STATE(Type, name, ...) \
  if (columns.has(Column::name)) hash = withNumber(hash, atom.name, axis);
#define RESULT(...)
#include "physics/columns.inc"
  }
  return hash;
}

}  // namespace comd
