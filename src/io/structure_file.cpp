#include "io/structure_file.hpp"

#include <cmath>

#include "io/structure_formats.hpp"

namespace comd {
namespace {

constexpr std::int64_t mostTypes = 1000;
constexpr double largestTilt = 1e-6;  // Å: allows for the rounding of cos 90°
constexpr double farthest = 1e9;      // Å: beyond it, wrapping into the box loses the position

}  // namespace

Vec3 orthogonalBox(const std::array<Vec3, 3>& edges, const TextScanner& scanner) {
  for (int edge = 0; edge < 3; ++edge) {
    for (int axis = 0; axis < 3; ++axis) {
      if (axis == edge || std::abs(edges[edge][axis]) <= largestTilt) continue;
      scanner.fail(
          "the box is triclinic or rotated (edge {} has {} = {} Å); only orthogonal boxes along x, "
          "y and z are supported",
          "abc"[edge], "xyz"[axis], edges[edge][axis]);
    }
  }
  const Vec3 box{edges[0].x, edges[1].y, edges[2].z};
  for (int axis = 0; axis < 3; ++axis) {
    if (box[axis] > 0 && box[axis] <= farthest) continue;
    scanner.fail("the box's length along {} is {} Å; it must be positive and at most {:g}",
                 "xyz"[axis], box[axis], farthest);
  }
  return box;
}

void growTypes(Structure& structure, std::int64_t count, const TextScanner& scanner) {
  if (count > mostTypes)
    scanner.fail("{} atom types are more than the limit of {}", count, mostTypes);
  if (count > std::ssize(structure.types)) structure.types.resize(count);
}

Vec3 readVector(const TextScanner& scanner, std::size_t first, std::string_view what) {
  return {scanner.number(first, what), scanner.number(first + 1, what),
          scanner.number(first + 2, what)};
}

Vec3 readPosition(const TextScanner& scanner, std::size_t first, const Vec3& origin) {
  const Vec3 position = readVector(scanner, first, "a coordinate") - origin;
  if (dot(position, position) > farthest * farthest) {
    scanner.fail("the atom is more than {:g} Å from the box's corner", farthest);
  }
  return position;
}

Structure readStructure(const std::string& path, int share, int shares) {
  std::ifstream stream = openInputFile(path, "structure file");
  return readStructure(stream, path, share, shares);
}

Structure readStructure(std::istream& stream, const std::string& name, int share, int shares) {
  TextScanner scanner(stream, name);
  scanner.nextRecord();
  if (scanner.line().starts_with("ITEM:")) {
    scanner.fail("this is a LAMMPS dump; only data files (write_data) and extended XYZ are read");
  }
  const bool startsWithCount = scanner.words().size() == 1 && isNumber(scanner.words()[0]);
  scanner.rewind();
  const AtomShare kept{static_cast<std::uint64_t>(share), static_cast<std::uint64_t>(shares)};
  return startsWithCount ? readExtendedXyz(scanner, kept) : readLammpsData(scanner, kept);
}

}  // namespace comd
