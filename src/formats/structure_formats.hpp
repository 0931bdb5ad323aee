// The reader of each structure format, and the rules that they have in common.
#pragma once

#include <array>

#include "formats/structure_file.hpp"
#include "formats/text_scanner.hpp"

namespace comd {

/// Each starts before its first line.
Structure readExtendedXyz(TextScanner& scanner, const LineIndex& index, const Portion& portion);
Structure readLammpsData(TextScanner& scanner, const Portion& portion);
Structure readPoscar(TextScanner& scanner, const Portion& portion);
/// This one starts on its first line.
Structure readLammpsDump(TextScanner& scanner, const LineIndex& index, const Portion& portion);
/// Leaves the scanner before the first line.
bool looksLikePoscar(TextScanner& scanner);

void setAtomCount(Structure& structure, std::uint64_t count, const Portion& portion,
                  const TextScanner& scanner);
/// That word of the scanner's line counts the times that an atom has crossed the box.
double readImageFlag(const TextScanner& scanner, std::size_t index);
/// So many of each edge.
Vec3 alongEdges(const Structure& structure, const Vec3& counts);

void requireLength(double length, int axis, const TextScanner& scanner);
void setCell(Structure& structure, const std::array<Vec3, 3>& edges, const TextScanner& scanner);
/// How far a box with the tilts xy, xz and yz reaches beyond its lower and its upper corner.
Region overhangOf(const Vec3& tilt);
/// LAMMPS's metal and real units differ only in that.
VelocityUnit velocityUnitOf(std::string_view units, const TextScanner& scanner);

/// Makes sure that `structure` has at least `count` types, within a limit.
void growTypes(Structure& structure, std::int64_t count, const TextScanner& scanner);
/// These add the type if it is new. A file cannot use both.
int typeNamed(Structure& structure, std::string_view element, const TextScanner& scanner);
int typeNumbered(Structure& structure, std::int64_t number, const TextScanner& scanner);

void addAtom(Structure& structure, const StructureAtom& atom);
/// That word of the scanner's line is an atom's charge.
void noteCharge(Structure& structure, const TextScanner& scanner, std::size_t index);

/// Three words of the scanner's line, starting at `first`.
Vec3 readVector(const TextScanner& scanner, std::size_t first, std::string_view what);
/// Likewise, measured from `origin`.
Vec3 readPosition(const TextScanner& scanner, std::size_t first, const Vec3& origin);
Vec3 withinReach(const Vec3& position, const TextScanner& scanner);

}  // namespace comd
