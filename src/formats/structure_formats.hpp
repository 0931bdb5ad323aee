// The reader of each structure format, and the rules that they have in common.
#pragma once

#include <array>

#include "formats/structure_file.hpp"
#include "formats/text_scanner.hpp"

namespace comd {

/// Each starts before its first line.
Structure readExtendedXyz(TextScanner& scanner, const LineIndex& index, Share share);
Structure readLammpsData(TextScanner& scanner, Share share);

void requireLength(double length, int axis, const TextScanner& scanner);
/// Sets the cell. The edges must not lie in one plane, but an open one may be zero.
void setCell(Structure& structure, std::array<Vec3, 3> edges, const TextScanner& scanner);

/// Makes sure that `structure` has at least `count` types, within a limit.
void growTypes(Structure& structure, std::int64_t count, const TextScanner& scanner);

void addAtom(Structure& structure, const StructureAtom& atom);
/// That word of the scanner's line is an atom's charge.
void noteCharge(Structure& structure, const TextScanner& scanner, std::size_t index);

/// Three words of the scanner's line, starting at `first`.
Vec3 readVector(const TextScanner& scanner, std::size_t first, std::string_view what);
/// Likewise, measured from `origin`.
Vec3 readPosition(const TextScanner& scanner, std::size_t first, const Vec3& origin);

}  // namespace comd
