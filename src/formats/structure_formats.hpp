// The reader of each structure format, and the rules that they have in common.
#pragma once

#include <array>

#include "formats/structure_file.hpp"
#include "formats/text_scanner.hpp"

namespace comd {

inline constexpr double picosecondsPerFemtosecond = 1e-3;
inline constexpr const char* mixedTypes = "some atoms have a named type, and others a numbered one";

/// Each starts before the file's first line.
Structure readExtendedXyz(TextScanner& scanner, Share share);
Structure readLammpsData(TextScanner& scanner, Share share);

/// The lengths of the box with these edges, which must point along x, y and z.
Vec3 orthogonalBox(const std::array<Vec3, 3>& edges, const TextScanner& scanner);

/// Makes sure that `structure` has at least `count` types, within a limit.
void growTypes(Structure& structure, std::int64_t count, const TextScanner& scanner);

/// Three words of the scanner's line, starting at `first`.
Vec3 readVector(const TextScanner& scanner, std::size_t first, std::string_view what);
/// Likewise, measured from `origin`.
Vec3 readPosition(const TextScanner& scanner, std::size_t first, const Vec3& origin);

}  // namespace comd
