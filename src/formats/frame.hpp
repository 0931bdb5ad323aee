// One frame of a dump, and the formats that it can be written in.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <istream>
#include <string>
#include <vector>

#include "checks/tallies.hpp"
#include "parts/gauges.hpp"
#include "physics/columns.hpp"
#include "physics/element.hpp"
#include "physics/orientation.hpp"
#include "settings/dump_choices.hpp"

namespace comd {

/// What a compute has found for each of this rank's atoms.
struct FrameColumns {
  std::string name;
  int width;
  std::vector<AtomValues> atoms;

  /// Once they are in order.
  const Numbers& of(std::uint64_t id) const;
};

/// All but the atoms. It is the same on every rank, but for `measured`.
struct Frame {
  Measurement now;
  Triangle virial;  // dE/dstrain, eV
  Orientation orientation;
  std::vector<Element> elements;
  DumpColumns columns;
  std::vector<ColumnInfo> declared;  // the columns of the atoms that ask to be in frames
  std::vector<FrameColumns> measured;
  int maskWidth = 0;  // 0 if no atom is held, 3 if some are held along single axes, else 1
  Region span;        // of the atoms along the open edges, as fractions of them
};

/// Some text, and then a line for each atom in the order of the ids.
struct FrameSection {
  std::string lead;
  std::function<void(std::string& text, const AtomRecord& atom)> addLine;
};

// These refer to `frame`.
std::vector<FrameSection> asExtendedXyz(const Frame& frame);
std::vector<FrameSection> asLammpsDump(const Frame& frame);
std::vector<FrameSection> asLammpsData(const Frame& frame);

/// What a restart knows its own frames by.
struct FrameLabel {
  std::int64_t step = 0;
  std::uint64_t atoms = 0;
  std::optional<double> energy;
};

// These read up to the first atom, or give nothing.
std::optional<FrameLabel> readXyzLabel(std::istream& file);
std::optional<FrameLabel> readLammpsDumpLabel(std::istream& file);

/// Each after a blank, with the fewest digits that give it back.
template <class... Numbers>
void addNumbers(std::string& text, Numbers... numbers) {
  std::array<char, 32 * sizeof...(Numbers)> digits;
  char* end = digits.data();
  ((*end++ = ' ', end = fmt::format_to(end, "{}", numbers)), ...);
  text.append(digits.data(), end);
}
inline void addVector(std::string& text, const Vec3& v) { addNumbers(text, v.x, v.y, v.z); }

inline void addDeclaredColumns(std::string& text, const AtomState& atom, const Frame& frame) {
  for (const ColumnInfo& column : frame.declared) {
    for (int axis = 0; axis < column.arrays; ++axis) addNumbers(text, column.numberOf(atom, axis));
  }
  for (const FrameColumns& columns : frame.measured) {
    const Numbers& values = columns.of(atom.id);
    for (int k = 0; k < columns.width; ++k) addNumbers(text, values[k] + 0.0);
  }
}

/// Inside the cell as a viewer draws it, which in a tilted box is not the brick.
Vec3 insideCell(const Box& box, const Vec3& position);

/// ASE's stress from dE/dstrain: tension is positive, and the order is Voigt's.
std::array<double, 6> aseStress(const Triangle& virial, const Box& box,
                                const Orientation& orientation);

}  // namespace comd
