#include "formats/structure_file.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/structure_formats.hpp"
#include "physics/orientation.hpp"

namespace comd {
namespace {

constexpr double farthest = 1e9;  // Å: beyond it, wrapping into the box loses the position
constexpr const char* mixedTypes = "some atoms have a named type, and others a numbered one";

std::string lengthProblem(double length, int axis) {
  if (length > 0 && length <= farthest) return {};
  return fmt::format("the box's length along {} is {} Å; it must be positive and at most {:g}",
                     "xyz"[axis], length, farthest);
}

}  // namespace

void requireLength(double length, int axis, const TextScanner& scanner) {
  if (const std::string problem = lengthProblem(length, axis); !problem.empty())
    scanner.fail("{}", problem);
}

std::string Structure::setCell(std::array<Vec3, 3> edges, double rounding) {
  for (int edge = 0; edge < 3; ++edge) {
    for (int axis = 0; axis < 3; ++axis) {
      if (axis != edge && std::abs(edges[edge][axis]) <= rounding) edges[edge][axis] = 0;
    }
  }
  const Orientation orientation = Orientation::of(edges);
  for (int edge = 0; edge < 3; ++edge) {
    const double length = lengthOf(edges[edge]);
    if (length == 0 && !periodic[edge]) continue;
    if (std::string problem = lengthProblem(length, edge); !problem.empty()) return problem;
    const auto isAcross = [&](int other) {
      return other == edge || std::abs(dot(orientation.axes[edge], orientation.axes[other])) < 1e-9;
    };
    if (dot(edges[edge], orientation.axes[edge]) < 1e-6 * length || !isAcross(0) || !isAcross(1))
      return "the box has no volume: its edges lie in one plane";
  }
  cell = edges;
  return {};
}

bool Structure::reaches(const Vec3& position) {
  return dot(position, position) <= farthest * farthest;
}

void setCell(Structure& structure, const std::array<Vec3, 3>& edges, const TextScanner& scanner) {
  constexpr double rounding = 1e-6;  // Å: of cos 90° in a file
  if (const std::string problem = structure.setCell(edges, rounding); !problem.empty())
    scanner.fail("{}", problem);
}

void setAtomCount(Structure& structure, std::uint64_t count, const Portion& portion,
                  const TextScanner& scanner) {
  if (count > portion.mostAtoms) {
    scanner.fail("the file has {} atoms, and the memory of these ranks sets a limit of {}", count,
                 portion.mostAtoms);
  }
  structure.atomCount = count;
}

double readImageFlag(const TextScanner& scanner, std::size_t index) {
  constexpr double most = 1e9;
  const double flag = scanner.number(index, "an image flag");
  if (flag != std::rint(flag) || std::abs(flag) > most) {
    scanner.fail("an image flag must be a whole number of up to {:g}, not {}", most,
                 inQuotes(scanner.words()[index]));
  }
  return flag;
}

Vec3 alongEdges(const Structure& structure, const Vec3& counts) {
  const auto& [a, b, c] = structure.cell;
  return a * counts.x + b * counts.y + c * counts.z;
}

VelocityUnit velocityUnitOf(std::string_view units, const TextScanner& scanner) {
  if (units != "metal" && units != "real")
    scanner.fail("the file is in {} units; it must be in metal or real units", inQuotes(units));
  return units == "real" ? VelocityUnit::perFemtosecond : VelocityUnit::perPicosecond;
}

int typeNamed(Structure& structure, std::string_view element, const TextScanner& scanner) {
  StructureTypes& types = structure.types;
  const auto place = std::ranges::find(types, element, &StructureType::element) - types.begin();
  if (place == std::ssize(types)) {
    if (place > 0 && !types.byName) scanner.fail(mixedTypes);
    growTypes(structure, place + 1, scanner);
    types.back().element = element;
    types.byName = true;
  }
  return static_cast<int>(place);
}

int typeNumbered(Structure& structure, std::int64_t number, const TextScanner& scanner) {
  if (number < 1) scanner.fail("types are numbered from 1, not {}", number);
  growTypes(structure, number, scanner);
  if (structure.types.byName) scanner.fail(mixedTypes);
  return static_cast<int>(number - 1);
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

Vec3 withinReach(const Vec3& position, const TextScanner& scanner) {
  if (!Structure::reaches(position))
    scanner.fail("the atom is more than {:g} Å from the box's corner", farthest);
  return position;
}

Vec3 readPosition(const TextScanner& scanner, std::size_t first, const Vec3& origin) {
  return withinReach(readVector(scanner, first, "a coordinate") - origin, scanner);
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
    if (merged.element.empty()) merged.element = type.element;
    if (!type.element.empty() && type.element != merged.element) {
      throw LineError(name, type.line,
                      fmt::format("type {} is {} here and {} on line {}", number + 1, type.element,
                                  merged.element, merged.line));
    }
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
                        const Portion& portion) {
  TextScanner scanner(stream, name, index.bookmarks);
  if (portion.script && !portion.script->step) return readLammpsData(scanner, portion);
  if (!portion.script && looksLikePoscar(scanner)) return readPoscar(scanner, portion);
  scanner.nextRecord();
  if (portion.script || scanner.line().starts_with("ITEM:"))
    return readLammpsDump(scanner, index, portion);
  scanner.seek(index.lastFrame.value_or(Bookmark{}));
  scanner.nextRecord();
  const bool startsWithCount = scanner.words().size() == 1 && isNumber(scanner.words()[0]);
  scanner.seek(index.lastFrame.value_or(Bookmark{}));
  return startsWithCount ? readExtendedXyz(scanner, index, portion)
                         : readLammpsData(scanner, portion);
}

}  // namespace comd
