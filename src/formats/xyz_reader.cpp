// Extended XYZ. A frame is the number of atoms, a line of key=value pairs, and a line per atom:
//
//   2
//   Lattice="4 0 0 0 4 0 0 0 4" Properties=species:S:1:pos:R:3 pbc="T T T"
//   Cu 0 0 0
//   Ni 2 2 2
//
// Properties lists the columns as name:kind:width. The format has no units, so the unit of a
// velocity follows from the name that each program gives its column.
#include <algorithm>
#include <cmath>
#include <map>

#include "formats/element_symbols.hpp"
#include "formats/structure_formats.hpp"
#include "physics/units.hpp"

namespace comd {
namespace {

/// By key in lower case.
using Keys = std::map<std::string, std::string>;

/// Words and equals signs. Quotes and brackets hold a word together, and are dropped.
std::vector<std::string> splitKeyLine(const TextScanner& scanner) {
  const std::string_view line = scanner.line();
  std::vector<std::string> tokens(1);
  bool quoted = false;
  int depth = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    if (letter == '\\' && i + 1 < line.size()) {
      tokens.back() += line[++i];
    } else if (letter == '"') {
      quoted = !quoted;
      if (!quoted && tokens.back().empty()) tokens.back() = " ";  // still a value
    } else if (!quoted && (letter == '[' || letter == '{')) {
      ++depth;
    } else if (!quoted && depth > 0 && (letter == ']' || letter == '}')) {
      --depth;
    } else if (quoted || depth > 0) {
      tokens.back() += depth > 0 && letter == ',' ? ' ' : letter;
    } else if (letter == '=') {
      tokens.insert(tokens.end(), {"=", ""});
    } else if (isBlank(letter)) {
      tokens.emplace_back();
    } else {
      tokens.back() += letter;
    }
  }
  if (quoted || depth > 0) scanner.fail("a quote or bracket is not closed");
  std::erase(tokens, "");
  return tokens;
}

Keys parseKeys(const TextScanner& scanner) {
  const std::vector<std::string> tokens = splitKeyLine(scanner);
  Keys keys;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i] == "=") keys[lowerCase(tokens[i - 1])] = tokens[i + 1];
  }
  return keys;
}

template <std::size_t count>
std::array<Vec3, count> parseVectors(const std::string& text, std::string_view key,
                                     const TextScanner& scanner) {
  const Words words = splitWords(text);
  if (words.size() != 3 * count) {
    scanner.fail("{} must be {} numbers in double quotes, not {}", key, 3 * count, words.size());
  }
  std::array<Vec3, count> vectors;
  for (int i = 0; i < std::ssize(words); ++i) {
    vectors[i / 3][i % 3] = scanner.number(words[i], fmt::format("each value of {}", key));
  }
  return vectors;
}

void requirePeriodic(const std::string& flags, const TextScanner& scanner) {
  const std::string lower = lowerCase(flags);
  const auto isTrue = [](std::string_view word) {
    return word == "t" || word == "true" || word == "1";
  };
  if (std::ranges::all_of(splitWords(lower), isTrue)) return;
  scanner.fail("pbc is {}; only boxes that are periodic along x, y and z are supported",
               inQuotes(flags));
}

/// Where each quantity starts on an atom's line.
struct Columns {
  std::size_t count = 0;
  std::optional<std::size_t> species, atomicNumber, type, position, momentum, velocity, mass;
};

Columns parseColumns(const Keys& keys, const TextScanner& scanner) {
  std::string list = keys.contains("properties") ? keys.at("properties") : "species:S:1:pos:R:3";
  std::ranges::replace(list, ':', ' ');
  const Words fields = splitWords(list);
  Columns columns;
  std::string unknownUnit;
  for (std::size_t i = 0; i < fields.size(); i += 3) {
    constexpr std::int64_t widest = 1'000'000;
    const std::int64_t width = i + 2 < fields.size() ? parseInteger(fields[i + 2]).value_or(0) : 0;
    if (width < 1 || width > widest) {
      scanner.fail("{} in Properties must be followed by :kind:width", inQuotes(fields[i]));
    }
    const auto place = [&](std::int64_t expected) {
      if (width != expected) scanner.fail("{} must have a width of {}", fields[i], expected);
      return columns.count;
    };
    const std::string name = lowerCase(fields[i]);
    if (name == "species" || name == "element") columns.species = place(1);
    if (fields[i] == "Z" || name == "numbers") columns.atomicNumber = place(1);
    if (name == "type") columns.type = place(1);
    if (name == "pos" || name == "positions") columns.position = place(3);
    if (name == "momenta") columns.momentum = place(3);
    if (name == "masses" || name == "mass") columns.mass = place(1);
    // LAMMPS, which also writes Timestep, has `vel` in Å/ps; GPUMD has it in Å/fs.
    if (name == "velo" || (name == "vel" && keys.contains("timestep"))) {
      columns.velocity = place(3);
    } else if (name == "vel" || name == "velocity" || name == "velocities") {
      unknownUnit = fields[i];
    }
    columns.count += width;
  }
  if (!columns.position) scanner.fail("Properties has no pos column");
  if (!columns.species && !columns.atomicNumber && !columns.type) {
    scanner.fail("Properties has no species, Z or type column");
  }
  if (!unknownUnit.empty() && !columns.momentum && !columns.velocity) {
    scanner.fail(
        "programs differ on the unit of the column '{}': rename it 'velo' if it is in Å/ps, or "
        "'unused' to ignore it",
        unknownUnit);
  }
  return columns;
}

class FrameReader {
 public:
  FrameReader(TextScanner& scanner, Share share) : scanner_(scanner), share_(share) {}

  /// Starts on the frame's first line and ends on its last.
  Structure read() && {
    if (scanner_.words().size() > 1) {
      scanner_.fail("there are more atoms than the frame's first line says, or stray text");
    }
    structure_.atomCount = structure_.idLimit = scanner_.integer(0, "the number of atoms", 1);
    if (!scanner_.nextLine()) scanner_.fail("the file ends before the line that gives the box");
    readKeyLine();
    const std::uint64_t found =
        scanner_.readRecords(structure_.atomCount, share_, [&](std::uint64_t id) { readAtom(id); });
    if (found < structure_.atomCount) {
      scanner_.fail("the file ends after {} of {} atoms", found, structure_.atomCount);
    }
    return std::move(structure_);
  }

 private:
  void readKeyLine() {
    const Keys keys = parseKeys(scanner_);
    if (!keys.contains("lattice")) {
      scanner_.fail("there is no periodic box: this line needs Lattice=\"Lx 0 0 0 Ly 0 0 0 Lz\"");
    }
    if (keys.contains("pbc")) requirePeriodic(keys.at("pbc"), scanner_);
    structure_.box =
        orthogonalBox(parseVectors<3>(keys.at("lattice"), "Lattice", scanner_), scanner_);
    if (keys.contains("origin"))
      origin_ = parseVectors<1>(keys.at("origin"), "Origin", scanner_)[0];
    columns_ = parseColumns(keys, scanner_);
    if (columns_.momentum || columns_.velocity) structure_.motion = Structure::Motion::velocity;
    if (columns_.momentum && !columns_.mass) structure_.motion = Structure::Motion::momentum;
  }

  void readAtom(std::uint64_t id) {
    if (scanner_.words().size() != columns_.count) {
      scanner_.fail("atom {} of {} should have {} columns, and has {}", id + 1,
                    structure_.atomCount, columns_.count, scanner_.words().size());
    }
    const StructureAtom atom{id, scanner_.lineNumber(), readType(),
                             readPosition(scanner_, *columns_.position, origin_), readMotion()};
    if (structure_.types[atom.type].line == 0) structure_.types[atom.type].line = atom.line;
    structure_.atoms.push_back(atom);
  }

  int readType() {
    if (columns_.species) {
      // OVITO writes a type that has no name as 1 or Type_1.
      const std::string_view species = scanner_.words()[*columns_.species];
      const auto number = parseInteger(species.substr(species.starts_with("Type_") ? 5 : 0));
      return number ? numberedType(*number) : namedType(species);
    }
    if (!columns_.atomicNumber) return numberedType(scanner_.integer(*columns_.type, "a type", 1));
    const std::int64_t atomicNumber = scanner_.integer(*columns_.atomicNumber, "Z", 1);
    if (symbolOf(atomicNumber).empty()) scanner_.fail("no element has Z = {}", atomicNumber);
    return namedType(symbolOf(atomicNumber));
  }

  int numberedType(std::int64_t number) {
    if (number < 1) scanner_.fail("types are numbered from 1, not {}", number);
    growTypes(structure_, number, scanner_);
    if (structure_.types.byName) scanner_.fail(mixedTypes);
    return static_cast<int>(number - 1);
  }

  int namedType(std::string_view element) {
    auto& types = structure_.types;
    const auto place = std::ranges::find(types, element, &StructureType::element) - types.begin();
    if (place == std::ssize(types)) {
      if (place > 0 && !types.byName) scanner_.fail(mixedTypes);
      growTypes(structure_, place + 1, scanner_);
      types.back().element = element;
      types.byName = true;
    }
    return static_cast<int>(place);
  }

  Vec3 readMotion() const {
    if (columns_.momentum) {
      const double aseTimeUnit = std::sqrt(units::amu);  // fs
      const double mass = columns_.mass ? scanner_.number(*columns_.mass, "a mass") : 1;
      if (mass < 0.1) scanner_.fail("a mass must be at least 0.1 amu, not {}", mass);
      return readVector(scanner_, *columns_.momentum, "a momentum") * (1 / (mass * aseTimeUnit));
    }
    if (!columns_.velocity) return {};
    return readVector(scanner_, *columns_.velocity, "a velocity") * picosecondsPerFemtosecond;
  }

  TextScanner& scanner_;
  Share share_;
  Structure structure_;
  Vec3 origin_;
  Columns columns_;
};

}  // namespace

Structure readExtendedXyz(TextScanner& scanner, Share share) {
  Structure lastFrame;
  while (scanner.nextRecord()) lastFrame = FrameReader(scanner, share).read();
  return lastFrame;
}

}  // namespace comd
