// Where things are in a structure file, so that each of many readers can go straight to its part.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <span>
#include <vector>

#include "formats/text_scanner.hpp"

namespace comd {

/// The lines that start in a range of bytes. Its bookmarks count from the first of them.
struct LineSurvey {
  Bookmark start, end;
  std::optional<Bookmark> lastFrame, beforeLastLattice;
};

/// With `mostAtoms`, it gives up where far more lines follow than any count of atoms up to that has
/// announced. A small gzipped file can inflate for hours, and its reader refuses it long before.
LineSurvey surveyLines(std::istream& stream, std::uint64_t first, std::uint64_t end,
                       std::optional<std::uint64_t> mostAtoms = {});

struct LineIndex {
  /// From surveys that cover the file, in order.
  explicit LineIndex(std::span<const LineSurvey> surveys);

  std::vector<Bookmark> bookmarks;
  /// The last line of a lone integer whose next line mentions a lattice. That finds the last frame
  /// of extended XYZ whatever has become of those before it. In a LAMMPS dump, the last TIMESTEP
  /// item.
  std::optional<Bookmark> lastFrame;
  /// Likewise, whatever the line holds: a frame that is appended to a torn line starts within it.
  std::optional<Bookmark> beforeLastLattice;
};

}  // namespace comd
