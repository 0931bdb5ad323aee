// VASP's POSCAR and CONTCAR. The lines mean what they do by their order:
//
//   a title
//   3.6                   a scale, three scales, or minus the volume
//   1 0 0                 three edges
//   0 1 0
//   0 0 1
//   Cu Ni                 VASP 4 lacks this line
//   1 1
//   Selective dynamics    if so, three flags follow each position
//   Direct                or Cartesian
//   0 0 0
//   0.5 0.5 0.5
//
// Velocities in Å/fs may follow, after a line that is empty or says Cartesian.
#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

#include "formats/element_symbols.hpp"
#include "formats/structure_formats.hpp"

namespace comd {
namespace {

constexpr const char* commentMarks = "#!";

std::size_t leadingNumbers(const Words& words) {
  return std::ranges::find_if_not(words, isNumber) - words.begin();
}

class PoscarReader {
 public:
  PoscarReader(TextScanner& scanner, const Portion& portion)
      : scanner_(scanner), portion_(portion) {}

  Structure read() && {
    scanner_.nextLine();
    const std::string title(scanner_.line());
    scanner_.setCommentMarks(commentMarks);
    readCell();
    readGroups(splitWords(title));
    selective_ = initial() == 's';
    if (selective_) scanner_.nextLine();
    if (leadingNumbers(scanner_.words()) >= 3)
      scanner_.fail("the positions must follow a line that says Direct or Cartesian");
    if (scanner_.line().find("configuration=") != std::string_view::npos)
      scanner_.fail("this is an XDATCAR, which is not read: CONTCAR has its last frame");
    cartesian_ = initial() == 'c' || initial() == 'k';
    readEach("atoms", [&](std::uint64_t id) { readAtom(id); });
    readVelocities();
    return std::move(structure_);
  }

 private:
  /// Of the line, in lower case; 0 if it is empty.
  int initial() const {
    const Words& words = scanner_.words();
    return words.empty() ? 0 : std::tolower(static_cast<unsigned char>(words[0][0]));
  }

  Vec3 scaled(const Vec3& v) const { return {v.x * scale_.x, v.y * scale_.y, v.z * scale_.z}; }

  void readCell() {
    scanner_.nextLine();
    const bool byAxis = leadingNumbers(scanner_.words()) == 3;
    scale_ = byAxis ? readVector(scanner_, 0, "a scale")
                    : Vec3{1, 1, 1} * scanner_.number(0, "the scale");
    if (byAxis && std::min({scale_.x, scale_.y, scale_.z}) <= 0)
      scanner_.fail("three scales must all be positive");
    std::array<Vec3, 3> edges;
    for (Vec3& edge : edges) {
      scanner_.nextLine();
      edge = readVector(scanner_, 0, "an edge of the box");
    }
    if (scale_.x < 0) {
      const auto& [a, b, c] = edges;
      scale_ = Vec3{1, 1, 1} * std::cbrt(-scale_.x / std::abs(dot(a, cross(b, c))));
    }
    setCell(structure_, {scaled(edges[0]), scaled(edges[1]), scaled(edges[2])}, scanner_);
  }

  /// VASP writes the name of its pseudopotential, as in Cu_pv or Cu/1a2b3c.
  static std::vector<std::string> elementsIn(const Words& words) {
    std::vector<std::string> elements;
    for (const std::string_view word : words)
      elements.emplace_back(word.substr(0, word.find_first_of("_/")));
    return elements;
  }

  /// Ends on the line after the counts.
  void readGroups(const Words& title) {
    scanner_.nextLine();
    // VASP breaks both lists into lines of twenty.
    constexpr std::size_t fullLine = 20, mostGroups = 1 << 22;
    std::vector<std::string> elements;
    for (; !scanner_.words().empty() && leadingNumbers(scanner_.words()) == 0;
         scanner_.nextLine()) {
      std::ranges::move(elementsIn(scanner_.words()), std::back_inserter(elements));
      if (elements.size() > mostGroups)
        scanner_.fail("there are over {} groups of atoms", mostGroups);
    }
    for (bool more = true; more;) {
      const std::size_t counts = std::max<std::size_t>(leadingNumbers(scanner_.words()), 1);
      for (std::size_t k = 0; k < counts; ++k) {
        constexpr std::int64_t most = std::int64_t{1} << 40;
        const std::int64_t count = std::min(most, scanner_.integer(k, "a count of atoms", 0));
        setAtomCount(structure_, structure_.atomCount + count, portion_, scanner_);
        ends_.push_back(structure_.atomCount);
      }
      const std::uint64_t line = scanner_.lineNumber();
      scanner_.nextLine();
      more = leadingNumbers(scanner_.words()) > 0 && ends_.size() < mostGroups &&
             (elements.empty() ? counts == fullLine : ends_.size() < elements.size());
      if (!more && !elements.empty() && elements.size() != ends_.size()) {
        scanner_.failAt(line, fmt::format("there are {} elements, but {} counts of atoms",
                                          elements.size(), ends_.size()));
      }
      if (!more && structure_.atomCount == 0) scanner_.failAt(line, "there are no atoms");
    }
    if (elements.empty() && title.size() == ends_.size() &&
        std::ranges::all_of(elementsIn(title), atomicNumberOf))
      elements = elementsIn(title);
    for (std::size_t k = 0; k < ends_.size(); ++k) {
      types_.push_back(elements.empty() ? typeNumbered(structure_, std::ssize(types_) + 1, scanner_)
                                        : typeNamed(structure_, elements[k], scanner_));
    }
    structure_.idLimit = structure_.atomCount;
  }

  template <class Reader>
  void readEach(const char* what, const Reader& read) {
    const std::uint64_t found = scanner_.readRecords(structure_.atomCount, portion_.share, read);
    if (found < structure_.atomCount)
      scanner_.fail("the file ends after {} of {} {}", found, structure_.atomCount, what);
  }

  void readAtom(std::uint64_t id) {
    const Vec3 p = readVector(scanner_, 0, "a coordinate");
    addAtom(structure_,
            {.id = id,
             .line = scanner_.lineNumber(),
             .type = types_[std::ranges::upper_bound(ends_, id) - ends_.begin()],
             .position = withinReach(cartesian_ ? scaled(p) : alongEdges(structure_, p), scanner_),
             .held = selective_ ? readHeldAxes() : 0});
  }

  /// The flags say along which edges an atom may move, and those must span whole axes.
  std::uint32_t readHeldAxes() const {
    std::uint32_t held = 7;
    int freeEdges = 0;
    for (int edge = 0; edge < 3; ++edge) {
      const std::string word = lowerCase(scanner_.word(3 + edge, "a flag T or F"));
      const char flag = word[word[0] == '.' ? 1 : 0];
      if (flag != 't' && flag != 'f')
        scanner_.fail("a flag must be T or F, not {}", inQuotes(word));
      freeEdges += flag == 't' ? 1 : 0;
      for (int axis = 0; axis < 3 && flag == 't'; ++axis) {
        if (structure_.cell[edge][axis] != 0) held &= ~(1U << axis);
      }
    }
    if (std::popcount(held) + freeEdges != 3)
      scanner_.fail("the atom may move along a slanted edge; it can only be held along x, y and z");
    return held;
  }

  void readVelocities() {
    if (!scanner_.nextLine()) return;
    if (leadingNumbers(scanner_.words()) >= 3)
      scanner_.fail("there are more atoms than the counts add up to");
    constexpr int latticeVelocityLines = 8;
    if (initial() == 'l') {
      for (int line = 0; line < latticeVelocityLines; ++line) scanner_.nextLine();
    }
    const bool cartesian = initial() == 0 || initial() == 'c' || initial() == 'k';
    if (!scanner_.nextRecord()) return;
    if (!cartesian || leadingNumbers(scanner_.words()) < 3) {
      structure_.warnings.emplace_back(
          "what follows the atoms is ignored: only Cartesian velocities are read");
      return;
    }
    structure_.velocityUnit = VelocityUnit::perFemtosecond;
    // The first is on this line. After a relaxation VASP writes zeros, which stand for none.
    auto atom = structure_.atoms.begin();
    for (std::uint64_t id = 0; id < structure_.atomCount; ++id) {
      if (id > 0 && !scanner_.nextRecord())
        scanner_.fail("the file ends after {} of {} velocities", id, structure_.atomCount);
      const Vec3 velocity = readVector(scanner_, 0, "a velocity");
      if (velocity != Vec3{}) structure_.motion = Structure::Motion::velocity;
      if (atom != structure_.atoms.end() && atom->id == id) atom++->motion = velocity;
    }
  }

  TextScanner& scanner_;
  Portion portion_;
  Structure structure_;
  Vec3 scale_;
  std::vector<std::uint64_t> ends_;  // of each group of atoms
  std::vector<int> types_;
  bool selective_ = false, cartesian_ = false;
};

}  // namespace

/// Its second line starts with a number, and the next three with three. Where that is so of a
/// LAMMPS data file or of extended XYZ, the second line counts the atoms or lists the columns.
bool looksLikePoscar(TextScanner& scanner) {
  scanner.rewind();
  scanner.setCommentMarks(commentMarks);
  bool fits = scanner.nextLine() && scanner.nextLine() && leadingNumbers(scanner.words()) > 0 &&
              scanner.line().find("Properties=") == std::string_view::npos;
  const bool countsAtoms = fits && scanner.words().size() == 2 && scanner.words()[1] == "atoms";
  for (int edge = 0; edge < 3 && fits; ++edge)
    fits = scanner.nextLine() && leadingNumbers(scanner.words()) == 3;
  scanner.setCommentMarks("");
  scanner.rewind();
  return fits && !countsAtoms;
}

Structure readPoscar(TextScanner& scanner, const Portion& portion) {
  return PoscarReader(scanner, portion).read();
}

}  // namespace comd
