// Extended XYZ. A frame is the number of atoms, a line of key=value pairs, and a line per atom:
//
//   2
//   Lattice="4 0 0 0 4 0 0 0 4" Properties=species:S:1:pos:R:3 pbc="T T T"
//   Cu 0 0 0
//   Ni 2 2 2
//
// The specification has velocities in Å/fs, but many files have Å/ps, so they are left as they are.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/element_symbols.hpp"
#include "formats/structure_formats.hpp"
#include "formats/xyz_columns.hpp"
#include "formats/xyz_keys.hpp"

namespace comd {
namespace {

template <std::size_t count>
bool isVectors(const std::string& text) {
  const Words words = splitWords(text);
  return words.size() == 3 * count && std::ranges::all_of(words, isNumber);
}

bool isLogicals(const std::string& text) {
  return std::ranges::all_of(splitWords(text),
                             [](std::string_view word) { return parseLogical(word).has_value(); });
}

template <std::size_t count>
std::array<Vec3, count> parseVectors(const std::string& text, std::string_view key,
                                     const TextScanner& scanner) {
  const Words words = splitWords(text);
  if (words.size() != 3 * count) {
    scanner.fail("{} must be {} numbers in quotes, not {}", key, 3 * count, words.size());
  }
  std::array<Vec3, count> vectors;
  for (int i = 0; i < std::ssize(words); ++i) {
    vectors[i / 3][i % 3] = scanner.number(words[i], fmt::format("each value of {}", key));
  }
  return vectors;
}

/// One flag may stand for all three.
Axes parsePeriodic(const std::string& flags, const TextScanner& scanner) {
  const Words words = splitWords(flags);
  if ((words.size() != 1 && words.size() != 3) || !isLogicals(flags))
    scanner.fail("pbc must be three of T and F in quotes, not {}", inQuotes(flags));
  Axes periodic;
  for (int axis = 0; axis < 3; ++axis)
    periodic[axis] = parseLogical(words[axis % words.size()]) == true;
  return periodic;
}

class FrameReader {
 public:
  FrameReader(TextScanner& scanner, const Portion& portion)
      : scanner_(scanner), portion_(portion) {}

  /// Starts on the frame's first line and ends on its last.
  Structure read(std::uint64_t atomCount) && {
    setAtomCount(structure_, atomCount, portion_, scanner_);
    structure_.idLimit = atomCount;
    if (!scanner_.nextLine()) scanner_.fail("the file ends before the line that gives the box");
    readKeyLine();
    // Every share reads the first atom, which settles whether types have names or numbers.
    std::uint64_t found = scanner_.readRecords(1, {}, [&](std::uint64_t id) { readAtom(id); });
    if (portion_.share.index > 0) {
      structure_.atoms.clear();
      structure_.labels.clear();
    }
    found += scanner_.readRecords(structure_.atomCount - 1, portion_.share,
                                  [&](std::uint64_t place) { readAtom(place + 1); });
    if (found < structure_.atomCount) {
      scanner_.fail("the file ends after {} of {} atoms", found, structure_.atomCount);
    }
    return std::move(structure_);
  }

 private:
  void readKeyLine() {
    const XyzKeys keys(scanner_);
    const auto lattice = keys.find("Lattice", isVectors<3>);
    const auto flags = keys.find("pbc", isLogicals);
    structure_.periodic = flags ? parsePeriodic(*flags, scanner_) : lattice ? allAxes : Axes{};
    if (lattice) {
      setCell(structure_, parseVectors<3>(*lattice, "Lattice", scanner_), scanner_);
    } else if (structure_.periodic != Axes{}) {
      scanner_.fail("there is no periodic box: this line needs Lattice=\"Lx 0 0 0 Ly 0 0 0 Lz\"");
    } else if (!flags) {
      warnOfUnreadBox();
    }
    if (const auto origin = keys.find("Origin", isVectors<1>))
      structure_.origin = parseVectors<1>(*origin, "Origin", scanner_)[0];

    using enum Structure::Motion;
    columns_ = XyzColumns(keys, scanner_);
    if (columns_.velocity) structure_.motion = velocity;
    if (columns_.momentum) structure_.motion = columns_.mass ? momentumPerMass : momentum;
    if (columns_.knowsVelocityUnit) structure_.velocityUnit = VelocityUnit::perPicosecond;
    structure_.warnings.insert(structure_.warnings.end(), columns_.warnings.begin(),
                               columns_.warnings.end());
    warnOfUnreadKeys(keys);
  }

  /// Plain XYZ is a cluster, but its remark may be some other program's way to give a box.
  void warnOfUnreadBox() {
    const std::string remark = lowerCase(scanner_.line());
    const auto mentions = [&](const char* word) { return remark.find(word) != remark.npos; };
    const Words words = splitWords(remark);
    const bool onlyNumbers = words.size() >= 3 && std::ranges::all_of(words, isNumber);
    if (!onlyNumbers && std::ranges::none_of(std::array{"lattice", "cell", "box"}, mentions))
      return;
    structure_.warnings.push_back(
        fmt::format("line {} has no Lattice=\"...\" of nine numbers, so the atoms run as a cluster "
                    "without a box",
                    scanner_.lineNumber()));
  }

  /// No specification has these, but they would change the run if they were understood.
  void warnOfUnreadKeys(const XyzKeys& keys) {
    for (const char* key : {"units", "unit", "length_unit", "velocity_unit", "constraints"}) {
      const std::string value = keys.find(key).value_or("none");
      const std::string lower = lowerCase(value);
      if (lower == "none" || lower == "metal" || lower == "angstrom") continue;
      structure_.warnings.push_back(fmt::format("the key {}={} is ignored", key, inQuotes(value)));
    }
  }

  void readAtom(std::uint64_t id) {
    if (scanner_.words().size() != columns_.width) {
      scanner_.fail("atom {} of {} should have {} columns, and has {}", id + 1,
                    structure_.atomCount, columns_.width, scanner_.words().size());
    }
    const auto place = static_cast<std::int64_t>(id + 1);
    const std::int64_t label =
        columns_.id ? parseInteger(scanner_.words()[columns_.id->first]).value_or(place) : place;
    if (label != place) structure_.labels.emplace_back(id, label);
    std::uint32_t held = 0;
    for (const XyzColumn& column : columns_.mayMove) held |= axesWith(false, column);
    for (const XyzColumn& column : columns_.isHeld) held |= axesWith(true, column);
    for (const XyzColumn& column : columns_.charges) noteCharge(structure_, scanner_, column.first);

    const int type = readType();
    const double mass = columns_.mass ? scanner_.number(columns_.mass->first, "a mass") : 1;
    structure_.types[type].masses.add(mass);
    addAtom(structure_, {id, scanner_.lineNumber(), type,
                         readPosition(scanner_, columns_.position->first, structure_.origin),
                         readMotion(mass), held});
  }

  /// A bit for each axis on which the column has that value. One flag stands for all three.
  std::uint32_t axesWith(bool value, const XyzColumn& column) const {
    if (column.width != 1 && column.width != 3)
      scanner_.fail("{} must have a width of 1 or 3", column.name);
    std::uint32_t axes = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::string_view word = scanner_.words()[column.first + axis % column.width];
      const std::optional<bool> flag = parseLogical(word);
      if (!flag) scanner_.fail("{} must be T or F, not {}", column.name, inQuotes(word));
      if (*flag == value) axes |= 1U << axis;
    }
    return axes;
  }

  int readType() {
    if (columns_.species) {
      // OVITO writes a type that has no name as 1 or Type_1.
      const std::string_view species = scanner_.words()[columns_.species->first];
      const auto number = parseInteger(species.substr(species.starts_with("Type_") ? 5 : 0));
      return number ? numberedType(*number) : namedType(species);
    }
    if (!columns_.atomicNumber)
      return numberedType(scanner_.integer(columns_.type->first, "a type", 1));
    const std::int64_t atomicNumber = scanner_.integer(columns_.atomicNumber->first, "Z", 1);
    if (symbolOf(atomicNumber).empty()) scanner_.fail("no element has Z = {}", atomicNumber);
    return namedType(symbolOf(atomicNumber));
  }

  int numberedType(std::int64_t number) { return typeNumbered(structure_, number, scanner_); }
  int namedType(std::string_view element) { return typeNamed(structure_, element, scanner_); }

  Vec3 readMotion(double mass) const {
    if (columns_.momentum) {
      if (mass < 0.1) scanner_.fail("a mass must be at least 0.1 amu, not {}", mass);
      return readVector(scanner_, columns_.momentum->first, "a momentum") *
             (1 / (mass * aseTimeUnit));
    }
    return columns_.velocity ? readVector(scanner_, columns_.velocity->first, "a velocity")
                             : Vec3{};
  }

  TextScanner& scanner_;
  Portion portion_;
  Structure structure_;
  XyzColumns columns_;
};

std::uint64_t readAtomCount(const TextScanner& scanner) {
  if (scanner.words().size() > 1) {
    scanner.fail("there are more atoms than the frame's first line says, or stray text");
  }
  return scanner.integer(0, "the number of atoms", 1);
}

/// A frame that was appended to a torn line has its count run together with the stump. It can be
/// made out if it is the count of the frame before. Otherwise the scanner goes back to that one.
std::optional<std::uint64_t> seekFrameInTornLine(TextScanner& scanner, const LineIndex& index) {
  const Bookmark whole = index.lastFrame.value_or(Bookmark{});
  const std::optional<Bookmark>& torn = index.beforeLastLattice;
  if (!torn || torn->lines <= whole.lines) return {};
  scanner.nextRecord();
  const std::uint64_t count = readAtomCount(scanner);
  scanner.seek(*torn);
  scanner.nextLine();
  const Words& words = scanner.words();
  if (!words.empty() && words.back().ends_with(std::to_string(count))) return count;
  scanner.seek(whole);
  return {};
}

}  // namespace

Structure readExtendedXyz(TextScanner& scanner, const LineIndex& index, const Portion& portion) {
  Structure lastFrame;
  if (const auto count = seekFrameInTornLine(scanner, index))
    lastFrame = FrameReader(scanner, portion).read(*count);
  while (scanner.nextRecord())
    lastFrame = FrameReader(scanner, portion).read(readAtomCount(scanner));
  return lastFrame;
}

}  // namespace comd
