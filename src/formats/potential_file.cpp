// The layouts, where an element line is `Z mass a lattice` and the grid line `Nρ dρ Nr dr cutoff`:
//
//   funcfl  1 comment line; element line; grid line; F(ρ); Z(r); ρ(r)
//   setfl   3 comment lines; count and names; grid line; for each element its line, F(ρ) and ρ(r);
//           r·φ for the pairs (1,1), (2,1), (2,2), (3,1)...
//   eam/fs  as setfl, with a ρ(r) towards every element in each element's block
//   adp     as setfl, and then u(r) for all pairs and w(r) for all pairs
//
// As in LAMMPS, the opening comments go by position, each table starts on a new line, and what is
// left on its last line is dropped. Unlike LAMMPS, we refuse numbers after the last table: they
// mean that the file has another format, or that the tables are out of step with the header.
#include "formats/potential_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "formats/element_symbols.hpp"
#include "formats/text_scanner.hpp"
#include "physics/eam.hpp"

namespace comd {
namespace {

using Table = EamData::Table;

constexpr std::int64_t fewestPoints = 5;  // the width of LAMMPS's stencil for derivatives
constexpr double smallestStep = 1e-12;
constexpr double shortestCutoff = 0.5;  // Å
constexpr double longestCutoff = 20;    // Å

enum class TableKind { ofDensity, ofDistance, charge };

/// It is the square of a charge that counts.
bool isFinite(TableKind kind, double value) {
  return std::isfinite(kind == TableKind::charge ? value * value : value);
}

/// Tells an element line from the start of a table, even if it lacks its lattice word.
bool isElementLine(const Words& words) {
  if (words.size() >= 4 && !isNumber(words[3])) return true;
  constexpr double belowAnyMass = 0.5;
  return words.size() >= 2 && words.size() <= 4 && parseInteger(words[0]) &&
         parseNumber(words[1]) > belowAnyMass;
}

/// Every `read` function starts on its own first line and leaves the scanner on the next one's.
class EamParser {
 public:
  explicit EamParser(TextScanner& scanner) : scanner_(scanner) {}

  /// The charge is empty for the other formats.
  Funcfl parse() && {
    const bool funcfl = isFuncfl();
    scanner_.rewind();
    readComments(funcfl ? 1 : 3);
    funcfl ? readFuncfl() : readSetfl();
    refuseSurplus();
    return {scanner_.name(), std::move(data_), std::move(charge_)};
  }

 private:
  /// After three lines, funcfl has reached its numbers and setfl has its element names.
  bool isFuncfl() {
    for (int line = 0; line < 3; ++line) scanner_.nextLine();
    const Words& words = scanner_.words();
    const bool hasGrid = words.size() >= 2 && isNumber(words[0]) && isNumber(words[1]);
    if (!scanner_.nextRecord()) scanner_.fail("the file ends within the header of a potential");
    if (words.size() >= 2 && parseInteger(words[0]) && !isNumber(words[1])) return false;
    if (hasGrid) return true;
    scanner_.fail(
        "not an EAM potential: funcfl has 'Nrho drho Nr dr cutoff' on line 3, and setfl and eam/fs "
        "have the number of elements and their names on line 4");
  }

  void readComments(int count) {
    scanner_.nextLine();
    const Words title = splitWords(scanner_.line());
    const auto tag = std::ranges::find(title, "UNITS:");
    if (title.end() - tag > 1 && tag[1] != "metal") {
      scanner_.fail("the file is in {} units; it must be in metal units (eV and Å)",
                    inQuotes(tag[1]));
    }
    for (int line = 1; line < count; ++line) scanner_.nextLine();
    scanner_.nextRecord();
  }

  void readFuncfl() {
    data_.format = EamFormat::funcfl;
    const std::int64_t atomicNumber = scanner_.integer(0, "the atomic number", 1);
    const std::string name(symbolOf(atomicNumber));
    if (name.empty()) scanner_.fail("no element has the atomic number {}", atomicNumber);
    readElement(name);
    readGrid();
    data_.embedding.push_back(readTable(TableKind::ofDensity, "F(rho)"));
    charge_ = readTable(TableKind::charge, "Z(r)");
    for (double& value : data_.pair.emplace_back(charge_)) value *= value;
    data_.density.push_back(readTable(TableKind::ofDistance, "rho(r)"));
  }

  void readSetfl() {
    data_.format = EamFormat::setfl;
    const std::vector<std::string> names = readNames();
    const std::size_t count = names.size();
    readGrid();

    std::vector<Table> densities;
    for (const std::string& name : names) {
      readElement(name);
      data_.embedding.push_back(readTable(TableKind::ofDensity, "F(rho) of " + name));
      densities.push_back(readTable(TableKind::ofDistance, "rho(r) of " + name));
      if (densities.size() == 1 && count > 1 && !isElementLine(scanner_.words())) {
        data_.format = EamFormat::finnisSinclair;
      }
      for (std::size_t b = 1; data_.format == EamFormat::finnisSinclair && b < count; ++b) {
        densities.push_back(
            readTable(TableKind::ofDistance, fmt::format("rho(r) of {} at {}", name, names[b])));
      }
    }
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < count; ++b)
        data_.density.push_back(densities[data_.format == EamFormat::setfl ? a : a * count + b]);
    }
    data_.pair = readPairTables("r*phi");

    const Words& next = scanner_.words();
    if (data_.format != EamFormat::setfl || next.empty() || !std::ranges::all_of(next, isNumber))
      return;
    surplusLine_ = scanner_.lineNumber();
    data_.format = EamFormat::adp;
    data_.dipole = readPairTables("ADP's u(r)");
    data_.quadrupole = readPairTables("ADP's w(r)");
  }

  /// At [a·n + b] and [b·n + a].
  std::vector<Table> readPairTables(std::string_view function) {
    const std::vector<Element>& elements = data_.elements;
    const std::size_t count = elements.size();
    std::vector<Table> tables;
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b <= a; ++b) {
        tables.push_back(
            readTable(TableKind::ofDistance,
                      fmt::format("{} of {}-{}", function, elements[a].name, elements[b].name)));
      }
    }
    std::vector<Table> both;
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b < count; ++b) both.push_back(tables[pairIndex(a, b)]);
    }
    return both;
  }

  std::vector<std::string> readNames() {
    const std::int64_t count = scanner_.integer(0, "the number of elements", 1);
    std::vector<std::string> names(scanner_.words().begin() + 1, scanner_.words().end());
    if (std::ssize(names) != count) {
      scanner_.fail("the line promises {} elements and names {}", count, names.size());
    }
    scanner_.nextRecord();
    return names;
  }

  void readElement(const std::string& name) {
    const Words& words = scanner_.words();
    Element& element = data_.elements.emplace_back();
    element.name = name;
    element.atomicNumber = atomicNumberOf(name);  // the file's own is often wrong
    scanner_.integer(0, "the atomic number of " + name, 0);
    element.mass = scanner_.number(1, "the mass of " + name);
    if (element.mass <= 0) scanner_.fail("the mass of {} must be positive", name);
    if (words.size() > 2) element.latticeConstant = scanner_.number(2, "the lattice constant");
    if (words.size() > 3) element.lattice = lowerCase(words[3]);
    scanner_.nextRecord();
  }

  void readGrid() {
    densityPoints_ = scanner_.integer(0, "the number of density points", fewestPoints);
    data_.densityStep = scanner_.number(1, "the density step");
    distancePoints_ = scanner_.integer(2, "the number of distance points", fewestPoints);
    data_.distanceStep = scanner_.number(3, "the distance step");
    data_.cutoff = scanner_.number(4, "the cutoff");
    if (scanner_.words().size() > 5 && isNumber(scanner_.words()[5])) {
      scanner_.fail("a sixth number on this line marks the eam/he format, which is not supported");
    }
    if (std::min(data_.densityStep, data_.distanceStep) < smallestStep) {
      scanner_.fail("the density and distance steps must be at least {}", smallestStep);
    }
    if (data_.cutoff < shortestCutoff || data_.cutoff > longestCutoff) {
      scanner_.fail("the cutoff is {} Å; it must be from {} to {} Å", data_.cutoff, shortestCutoff,
                    longestCutoff);
    }
    // Half of all files put the cutoff one step past the table; a second allows for a rounded step.
    const double tableEnd = static_cast<double>(distancePoints_ - 1) * data_.distanceStep;
    if (data_.cutoff > tableEnd + 2 * data_.distanceStep) {
      scanner_.fail("the cutoff is {} Å, but the tables end at {:g} Å", data_.cutoff, tableEnd);
    }
    scanner_.nextRecord();
  }

  Table readTable(TableKind kind, const std::string& what) {
    const std::size_t points = kind == TableKind::ofDensity ? densityPoints_ : distancePoints_;
    Table table;  // grows with the file, since the header's count may be absurd
    for (; table.size() < points; scanner_.nextRecord()) {
      if (scanner_.words().empty()) {
        if (data_.format == EamFormat::adp && surplus_ < distancePoints_) refuseAsSurplus();
        scanner_.fail("the file ends after {} of the {} values of {}", table.size(), points, what);
      }
      for (const std::string_view word : scanner_.words()) {
        const std::optional<double> value = parseNumber(word);
        if (!value || !(isFinite(kind, *value) || mayDiverge(kind, table))) {
          if (data_.format == EamFormat::adp && surplus_ < distancePoints_) refuseAsSurplus();
          scanner_.fail("value {} of the {} in {} must be a finite number, not {}",
                        table.size() + 1, points, what, inQuotes(word));
        }
        table.push_back(*value);
        surplus_ += data_.format == EamFormat::adp ? 1 : 0;
        if (table.size() == points) break;
      }
      if (table.size() == points) refuseCutNumber(table);
    }
    return table;
  }

  /// Functions of r may diverge as r goes to 0, where no atoms meet.
  bool mayDiverge(TableKind kind, const Table& before) const {
    return kind != TableKind::ofDensity && (before.empty() || !isFinite(kind, before.back())) &&
           static_cast<double>(before.size() + 1) * data_.distanceStep < data_.cutoff / 2;
  }

  /// A last number that has lost its exponent is still a number, but a far larger one.
  void refuseCutNumber(const Table& table) const {
    const auto last = table.rbegin();
    if (scanner_.unterminated() &&
        std::abs(last[0]) > 10 * std::max({std::abs(last[1]), std::abs(last[2]), 1e-6})) {
      scanner_.fail("the file seems to end in the middle of its last number");
    }
  }

  /// Prose may follow the tables.
  void refuseSurplus() {
    surplus_ = 0;
    for (const Words& words = scanner_.words(); !words.empty(); scanner_.nextRecord()) {
      if (!std::ranges::all_of(words, isNumber)) continue;
      if (surplus_ == 0) surplusLine_ = scanner_.lineNumber();
      surplus_ += words.size();
    }
    if (surplus_ > 0) refuseAsSurplus();
  }

  /// Less than one whole table after those of setfl is no sign of ADP either.
  [[noreturn]] void refuseAsSurplus() const {
    scanner_.failAt(
        surplusLine_,
        fmt::format("numbers follow the last table ({} in all): the header's counts are "
                    "wrong, or the format is not funcfl, setfl, eam/fs or adp",
                    surplus_));
  }

  TextScanner& scanner_;
  EamData data_;
  Table charge_;
  std::size_t densityPoints_ = 0;
  std::size_t distancePoints_ = 0;
  std::size_t surplus_ = 0;  // numbers after the last table, or after the last of setfl's
  std::uint64_t surplusLine_ = 0;
};

Funcfl parseAnyFormat(std::string_view text, const std::string& name) {
  std::istringstream stream{std::string(text)};
  TextScanner scanner(stream, name);
  return EamParser(scanner).parse();
}

}  // namespace

EamData parseEamFile(std::string_view text, const std::string& name) {
  return parseAnyFormat(text, name).data;
}

Funcfl parseFuncfl(std::string_view text, const std::string& name) {
  Funcfl file = parseAnyFormat(text, name);
  if (file.data.format != EamFormat::funcfl) {
    throw InputError("{} is not a funcfl file, and only those can be mixed", name);
  }
  return file;
}

EamData selectElements(const EamData& data, const std::vector<Element>& elements) {
  const std::size_t known = data.elements.size();
  std::vector<std::size_t> places;
  for (const Element& element : elements)
    places.push_back(std::ranges::find(data.elements, element.name, &Element::name) -
                     data.elements.begin());

  EamData chosen{data.format, elements, data.densityStep, data.distanceStep, data.cutoff};
  for (const std::size_t a : places) {
    chosen.embedding.push_back(a < known ? data.embedding[a]
                                         : EamData::Table(data.embedding[0].size()));
    for (const std::size_t b : places) {
      for (const auto tables :
           {&EamData::density, &EamData::pair, &EamData::dipole, &EamData::quadrupole}) {
        if ((data.*tables).empty()) continue;
        (chosen.*tables)
            .push_back(a < known && b < known ? (data.*tables)[a * known + b]
                                              : EamData::Table(data.pair[0].size()));
      }
    }
  }
  return chosen;
}

}  // namespace comd
