// LAMMPS data files of atom style atomic, in metal units. After a title line comes a header, whose
// lines are numbers and then a keyword ("500 atoms", "0 18 xlo xhi"), and then sections, each a
// name ("Masses", "Atoms", "Velocities") and as many lines as the header implies.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "formats/element_symbols.hpp"
#include "formats/structure_formats.hpp"

namespace comd {
namespace {

class DataReader {
 public:
  DataReader(TextScanner& scanner, Share share) : scanner_(scanner), share_(share) {}

  Structure read() && {
    structure_.hasOwnIds = true;
    readTitle();
    while (scanner_.nextRecord() && isNumber(scanner_.words()[0])) readHeaderLine();
    checkHeader();
    for (; !scanner_.words().empty(); scanner_.nextRecord()) readSection();
    if (!seen_.contains("Atoms")) scanner_.fail("the file ends without an Atoms section");
    return std::move(structure_);
  }

 private:
  /// write_data ends its title with "units = metal".
  void readTitle() {
    scanner_.nextLine();
    const Words title = splitWords(scanner_.line());
    const auto tag = std::ranges::find(title, "units");
    if (title.end() - tag == 3 && tag[1] == "=" && tag[2] != "metal") {
      scanner_.fail("the file is in {} units; it must be in metal units", inQuotes(tag[2]));
    }
  }

  void readHeaderLine() {
    const Words& words = scanner_.words();
    const auto afterNumbers = std::ranges::find_if_not(words, isNumber);
    const std::string keyword = fmt::format("{}", fmt::join(afterNumbers, words.end(), " "));
    const auto is = [&](std::ptrdiff_t numbers, std::string_view name) {
      return afterNumbers - words.begin() == numbers && keyword == name;
    };
    noteOnce(keyword);

    for (int axis = 0; axis < 3; ++axis) {
      if (is(2, fmt::format("{0}lo {0}hi", "xyz"[axis]))) {
        origin_[axis] = scanner_.number(0, "a bound of the box");
        edges_[axis][axis] = scanner_.number(1, "a bound of the box") - origin_[axis];
        return checkBoxSoFar();
      }
      if (is(3, fmt::format("{}vec", "abc"[axis]))) {
        edges_[axis] = readVector(scanner_, 0, "an edge of the box");
        return checkBoxSoFar();
      }
    }
    if (is(3, "xy xz yz")) {
      const Vec3 tilt = readVector(scanner_, 0, "a tilt");
      edges_[1].x = tilt[0];
      edges_[2].x = tilt[1];
      edges_[2].y = tilt[2];
      checkBoxSoFar();
    } else if (is(3, "abc origin")) {
      origin_ = readVector(scanner_, 0, "the origin");
    } else if (is(1, "atoms")) {
      structure_.atomCount = scanner_.integer(0, "the number of atoms", 1);
    } else if (is(1, "atom types")) {
      growTypes(structure_, scanner_.integer(0, "the number of atom types", 1), scanner_);
    } else if (!isUnusedCount(keyword)) {
      scanner_.fail("{} is not a header line of a LAMMPS data file of atom style atomic",
                    inQuotes(fmt::format("{}", fmt::join(words, " "))));
    }
  }

  /// Such as "0 bonds", "1 bond types" or "2 extra bond per atom".
  bool isUnusedCount(std::string_view keyword) const {
    return scanner_.words()[0] == "0" || keyword.ends_with(" types") ||
           keyword.starts_with("extra ");
  }

  /// After each line of the box, so that a message names the line at fault.
  void checkBoxSoFar() { structure_.box = orthogonalBox(edges_, scanner_); }

  void checkHeader() const {
    if (structure_.atomCount == 0) {
      scanner_.fail(
          "not a structure file: extended XYZ starts with the number of atoms, and LAMMPS data has "
          "a title line and then a header with 'N atoms'");
    }
    if (structure_.types.empty()) scanner_.fail("the header ends without 'N atom types'");
    for (int axis = 0; axis < 3; ++axis) {
      const std::string bounds = fmt::format("{0}lo {0}hi", "xyz"[axis]);
      if (seen_.contains(bounds) || seen_.contains(fmt::format("{}vec", "abc"[axis]))) continue;
      scanner_.fail("the header ends without '{}'", bounds);
    }
  }

  void noteOnce(const std::string& keyword) {
    if (!seen_.insert(keyword).second) scanner_.fail("{} appears twice", inQuotes(keyword));
  }

  void readSection() {
    if (isNumber(scanner_.words()[0])) {
      scanner_.fail("the {} section has more lines than the header says", section_);
    }
    section_ = fmt::format("{}", fmt::join(scanner_.words(), " "));
    noteOnce(section_);
    const std::uint64_t types = structure_.types.size();
    if (section_ == "Atoms") {
      readAtoms();
    } else if (section_ == "Velocities") {
      readVelocities();
    } else if (section_ == "Masses") {
      forEachLine(types, [&] { readMass(); });
    } else if (section_ == "Atom Type Labels") {
      forEachLine(types, [&] { readLabel(); });
    } else if (section_ == "Pair Coeffs") {
      forEachLine(types, [] {});
    } else if (section_ == "PairIJ Coeffs") {
      forEachLine(types * (types + 1) / 2, [] {});
    } else {
      scanner_.fail("{} is not a section of a LAMMPS data file of atom style atomic",
                    inQuotes(section_));
    }
  }

  template <class Reader>
  void forEachLine(std::uint64_t count, Reader readLine, Share share = {}) {
    const auto endsAfter = [&](std::uint64_t done) {
      scanner_.fail("the {} section ends after {} of {} lines", section_, done, count);
    };
    const std::uint64_t found = scanner_.readRecords(count, share, [&](std::uint64_t done) {
      // A lone word is the next section's name, or the stump of a line.
      if (scanner_.words().size() == 1) endsAfter(done);
      readLine();
    });
    if (found < count) endsAfter(found);
  }

  /// By number or by label.
  int readType(std::size_t index) const {
    const auto label = labels_.find(scanner_.words()[index]);
    if (label != labels_.end()) return label->second;
    const std::int64_t number = scanner_.integer(index, "an atom type", 1);
    if (number > std::ssize(structure_.types)) {
      scanner_.fail("atom type {} is past the header's {} types", number, structure_.types.size());
    }
    return static_cast<int>(number - 1);
  }

  /// Labels and comments are free text, so only a chemical symbol names a type.
  void nameType(int type, std::string_view name) {
    if (atomicNumberOf(name) == 0) return;
    StructureType& named = structure_.types[type];
    if (!named.element.empty() && named.element != name) {
      scanner_.fail("type {} is {} here and {} on line {}", type + 1, name, named.element,
                    named.line);
    }
    named = {std::string(name), scanner_.lineNumber()};
  }

  void readLabel() {
    const int type = readType(0);
    labels_.emplace(scanner_.words()[1], type);
    nameType(type, scanner_.words()[1]);
  }

  void readMass() {
    const int type = readType(0);
    scanner_.number(1, "a mass");
    const Words comment = splitWords(scanner_.comment());
    if (!comment.empty()) nameType(type, comment[0]);
  }

  void readAtoms() {
    const Words style = splitWords(scanner_.comment());
    if (style.size() == 1 && !style[0].starts_with("atomic")) {
      scanner_.fail("the atom style is {}; only atomic is supported", inQuotes(style[0]));
    }
    forEachLine(
        structure_.atomCount, [&] { readAtom(); }, share_);
  }

  void readAtom() {
    const std::size_t columns = scanner_.words().size();
    if (columns != 5 && columns != 8) {
      scanner_.fail(
          "atom style atomic has 5 columns (id type x y z), or 8 with image flags; this line has "
          "{}",
          columns);
    }
    // Image flags move an atom by whole boxes, which changes nothing.
    for (std::size_t flag = 5; flag < columns; ++flag) scanner_.number(flag, "an image flag");
    const StructureAtom atom{
        readId(), scanner_.lineNumber(), readType(1), readPosition(scanner_, 2, origin_), {}};
    structure_.idLimit = std::max(structure_.idLimit, atom.id + 1);
    if (structure_.types[atom.type].line == 0) structure_.types[atom.type].line = atom.line;
    structure_.atoms.push_back(atom);
  }

  std::uint64_t readId() const { return scanner_.integer(0, "an atom id", 1) - 1; }

  void readVelocities() {
    if (!seen_.contains("Atoms")) scanner_.fail("Velocities must come after Atoms");
    structure_.motion = Structure::Motion::velocity;
    forEachLine(
        structure_.atomCount, [&] { readVelocity(); }, share_);
  }

  void readVelocity() {
    if (scanner_.words().size() != 4) {
      scanner_.fail("a velocity has 4 columns (id vx vy vz); this line has {}",
                    scanner_.words().size());
    }
    structure_.velocities.push_back(
        {.id = readId(),
         .line = scanner_.lineNumber(),
         .motion = readVector(scanner_, 1, "a velocity") * picosecondsPerFemtosecond});
  }

  TextScanner& scanner_;
  Share share_;
  Structure structure_;
  Vec3 origin_;
  std::array<Vec3, 3> edges_{
      {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  // sound until the header sets them
  std::set<std::string> seen_;             // header keywords and sections
  std::string section_;
  std::map<std::string, int, std::less<>> labels_;
};

}  // namespace

Structure readLammpsData(TextScanner& scanner, Share share) {
  return DataReader(scanner, share).read();
}

}  // namespace comd
