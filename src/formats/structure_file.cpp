#include "formats/structure_file.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/structure_formats.hpp"
#include "physics/orientation.hpp"

namespace comd {
namespace {

constexpr double largestTilt = 1e-6;  // Å: allows for the rounding of cos 90°
constexpr double farthest = 1e9;      // Å: beyond it, wrapping into the box loses the position

}  // namespace

void requireLength(double length, int axis, const TextScanner& scanner) {
  if (length > 0 && length <= farthest) return;
  scanner.fail("the box's length along {} is {} Å; it must be positive and at most {:g}",
               "xyz"[axis], length, farthest);
}

void setCell(Structure& structure, std::array<Vec3, 3> edges, const TextScanner& scanner) {
  for (int edge = 0; edge < 3; ++edge) {
    for (int axis = 0; axis < 3; ++axis) {
      if (axis != edge && std::abs(edges[edge][axis]) <= largestTilt) edges[edge][axis] = 0;
    }
  }
  const Orientation orientation = Orientation::of(edges);
  for (int edge = 0; edge < 3; ++edge) {
    const double length = std::sqrt(dot(edges[edge], edges[edge]));
    if (length == 0 && !structure.periodic[edge]) continue;
    requireLength(length, edge, scanner);
    const auto isAcross = [&](int other) {
      return other == edge || std::abs(dot(orientation.axes[edge], orientation.axes[other])) < 1e-9;
    };
    if (dot(edges[edge], orientation.axes[edge]) < 1e-6 * length || !isAcross(0) || !isAcross(1))
      scanner.fail("the box has no volume: its edges lie in one plane");
  }
  structure.cell = edges;
}

void growTypes(Structure& structure, std::int64_t count, const TextScanner& scanner) {
  if (count > StructureTypes::most)
    scanner.fail("{} atom types are more than the limit of {}", count, StructureTypes::most);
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

void addAtom(Structure& structure, const StructureAtom& atom) {
  StructureType& type = structure.types[atom.type];
  if (type.line == 0) type.line = atom.line;
  type.hasAtoms = true;
  structure.atoms.push_back(atom);
}

void noteCharge(Structure& structure, const TextScanner& scanner, std::size_t index) {
  if (parseNumber(scanner.words()[index]).value_or(0) == 0) return;
  structure.firstChargeLine = std::min(structure.firstChargeLine, scanner.lineNumber());
}

void MassRange::add(double mass) {
  if (mass <= 0 || mass == 1) return;
  lightest = empty() ? mass : std::min(lightest, mass);
  heaviest = std::max(heaviest, mass);
}

void MassRange::merge(const MassRange& other) {
  add(other.lightest);
  add(other.heaviest);
}

std::vector<int> StructureTypes::merge(const StructureTypes& later, const std::string& name) {
  if (empty()) byName = later.byName;
  std::vector<int> numbers;
  for (const StructureType& type : later) {
    const std::size_t number =
        later.byName ? std::ranges::find(*this, type.element, &StructureType::element) - begin()
                     : numbers.size();
    if (number == most)
      throw LineError(name, type.line,
                      fmt::format("there are more atom types than the limit of {}", most));
    if (number == size()) push_back(type);
    StructureType& merged = (*this)[number];
    if (merged.line == 0) merged.line = type.line;
    merged.hasAtoms = merged.hasAtoms || type.hasAtoms;
    merged.masses.merge(type.masses);
    numbers.push_back(static_cast<int>(number));
  }
  return numbers;
}

void settleIds(Structure& structure, const std::string& name, Share share) {
  const auto partOf = [&](std::vector<StructureAtom>& list) {
    const auto from = [&](std::uint64_t id) {
      return std::ranges::lower_bound(list, id, {}, &StructureAtom::id);
    };
    const bool last = share.index + 1 == share.count;
    return std::span(from(share.first(structure.idLimit)),
                     last ? list.end() : from(share.end(structure.idLimit)));
  };
  std::optional<LineError> earliest;
  const auto refuse = [&](const StructureAtom& at, const std::string& reason) {
    if (!earliest || at.line < earliest->line) earliest.emplace(name, at.line, reason);
  };
  const std::span<StructureAtom> atoms = partOf(structure.atoms);
  for (std::size_t k = 1; k < atoms.size(); ++k) {
    if (atoms[k].id == atoms[k - 1].id)
      refuse(atoms[k], fmt::format("atom id {} is used twice", atoms[k].id + 1));
  }
  auto atom = atoms.begin();
  std::optional<std::uint64_t> previous;
  for (const StructureAtom& velocity : partOf(structure.velocities)) {
    while (atom != atoms.end() && atom->id < velocity.id) ++atom;
    if (atom == atoms.end() || atom->id != velocity.id) {
      refuse(velocity, fmt::format("no atom has the id {}", velocity.id + 1));
    } else if (std::exchange(previous, velocity.id) == velocity.id) {
      refuse(velocity, fmt::format("atom {} has two velocities", velocity.id + 1));
    } else {
      atom->motion = velocity.motion;
    }
  }
  if (earliest) throw LineError(*earliest);
}

Structure readStructure(std::istream& stream, const std::string& name, const LineIndex& index,
                        Share share) {
  TextScanner scanner(stream, name, index.bookmarks);
  scanner.seek(index.lastFrame.value_or(Bookmark{}));
  scanner.nextRecord();
  if (scanner.line().starts_with("ITEM:")) {
    scanner.fail("this is a LAMMPS dump; only data files (write_data) and extended XYZ are read");
  }
  const bool startsWithCount = scanner.words().size() == 1 && isNumber(scanner.words()[0]);
  scanner.seek(index.lastFrame.value_or(Bookmark{}));
  return startsWithCount ? readExtendedXyz(scanner, index, share) : readLammpsData(scanner, share);
}

}  // namespace comd
