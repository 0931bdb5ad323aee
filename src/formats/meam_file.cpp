// Each line of a file of parameters is `keyword = value`, with up to three numbers of elements in
// brackets after the keyword, as in `Cmin(1,2,1) = 0.49`.
#include "formats/meam_file.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <sstream>

#include "formats/text_scanner.hpp"
#include "physics/meam_structures.hpp"

namespace comd {
namespace {

/// One line, taken apart.
class Assignment {
 public:
  Assignment(const TextScanner& scanner, int elements) : scanner(scanner), elements_(elements) {
    for (const std::string_view word : scanner.words()) text_ += std::string(word) + " ";
    std::ranges::replace_if(
        text_, [](char c) { return std::string_view("=(),'\"").find(c) != std::string_view::npos; },
        ' ');
    words_ = splitWords(text_);
    if (words_.size() < 2) scanner.fail("a line must have a keyword and a value, as in rc = 4.0");
  }

  const TextScanner& scanner;

  std::string_view keyword() const { return words_.front(); }
  std::string_view word() const { return words_.back(); }

  /// From 0.
  std::vector<int> indices(std::size_t count) const {
    if (words_.size() != count + 2)
      scanner.fail("{} takes {} numbers of elements in brackets, and then one value", keyword(),
                   count);
    std::vector<int> found;
    for (std::size_t k = 1; k <= count; ++k) {
      const std::int64_t index = parseInteger(words_[k]).value_or(0);
      if (index < 1 || index > elements_) {
        scanner.fail(
            "{} names the element {}, but --meam-elements lists {}: it must list all that this "
            "file numbers, in that order",
            keyword(), inQuotes(words_[k]), elements_);
      }
      found.push_back(static_cast<int>(index) - 1);
    }
    return found;
  }

  double number(double least = -1e6, double most = 1e6) const {
    const double value = scanner.number(word(), keyword());
    if (value < least || value > most)
      scanner.fail("{} must be from {:g} to {:g}, not {}", keyword(), least, most, word());
    return value;
  }
  /// It may be written as 1.000000.
  int whole(int most, int least = 0) const {
    const double value = number(least, most);
    if (value != std::floor(value))
      scanner.fail("{} must be a whole number, not {}", keyword(), word());
    return static_cast<int>(value);
  }

 private:
  int elements_;
  std::string text_;
  Words words_;
};

class ParameterReader {
 public:
  explicit ParameterReader(MeamData& data) : data_(data) {}

  void read(const PotentialText& file) {
    if (isMeamLibrary(file))
      throw InputError("{} is a second library; the parameters must follow the first", file.name);
    forEachLine(file, [&](const Assignment& line) {
      if (line.keyword() == "rho0") {
        data_.entries[line.indices(1)[0]].density = line.number(1e-6);
      } else if (!readGlobal(line) && !isDescending(line)) {
        readForPair(line);
      }
    });
  }

  /// Most files repeat each element's Ec and re, which shows if it is numbered otherwise.
  void refuseOtherNumbering(const PotentialText& file,
                            const std::vector<LibraryEntry>& library) const {
    const auto isNear = [](double a, double b) { return std::abs(a - b) <= 0.003 * std::abs(b); };
    std::set<int> checked;
    forEachLine(file, [&](const Assignment& line) {
      if (line.keyword() != "Ec" || elementsOf(line)[0] != elementsOf(line)[1]) return;
      const int a = elementsOf(line)[0];
      if (!checked.insert(a).second) return;
      const auto fits = [&](const LibraryEntry& entry) {
        return isNear(entry.second.energy, data_.referenceOf(a, a).energy) &&
               isNear(entry.second.distance, data_.referenceOf(a, a).distance);
      };
      const auto fitsAsSameElement = [&](const LibraryEntry& entry) {
        return fits(entry) && isNear(entry.first.element.mass, data_.entries[a].element.mass);
      };
      const auto other = std::ranges::find_if(library, fits);
      if (other == library.end() || std::ranges::any_of(library, fitsAsSameElement)) return;
      line.scanner.fail(
          "Ec and re of element {} are those of the entry {}, but --meam-elements has {} there: "
          "list the entries as this file numbers them",
          a + 1, inQuotes(other->first.element.entry), inQuotes(data_.entries[a].element.entry));
    });
  }

  /// As in LAMMPS, a line for (2,1) in place of (1,2) has no effect. Most only repeat the other.
  std::optional<std::string> warningOfIdleLines(const PotentialText& file) {
    std::optional<std::string> warning;
    forEachLine(file, [&](const Assignment& line) {
      if (warning || !pairKeywords().contains(line.keyword()) || !isDescending(line)) return;
      MeamData changed = data_;
      ParameterReader(changed).readForPair(line);
      if (changed.references == data_.references && changed.limits == data_.limits) return;
      warning = fmt::format(
          "{}, line {}: this {} has no effect, as in LAMMPS, since its first element's number is "
          "the higher",
          file.name, line.scanner.lineNumber(), line.keyword());
    });
    return warning;
  }

  /// What an alloy's pair has not been given, it takes from its two elements.
  void complete() {
    for (int b = 0; b < data_.count(); ++b) {
      if (augments_) data_.entries[b].t[0] += 0.6 * data_.entries[b].t[2];
      for (int a = 0; a < b; ++a) {
        MeamData::Reference& pair = data_.references[pairIndex(a, b)];
        const MeamData::Reference &first = data_.referenceOf(a, a),
                                  &second = data_.referenceOf(b, b);
        double share = 0.5;  // of the first
        if (pair.structure == "l12") share = 0.75;
        if (pair.structure == "c11") share = first.structure == "dia" ? 2.0 / 3 : 1.0 / 3;
        if (pair.energy == 0)
          pair.energy = share * first.energy + (1 - share) * second.energy - pair.heat;
        if (pair.stiffness == 0) pair.stiffness = (first.stiffness + second.stiffness) / 2;
        if (pair.distance == 0) pair.distance = (first.distance + second.distance) / 2;
      }
    }
  }

 private:
  template <class Visitor>
  void forEachLine(const PotentialText& file, const Visitor& visit) const {
    std::istringstream stream(withPlainSigns(file.text));
    TextScanner scanner(stream, file.name);
    scanner.setCommentMarks("#");
    while (scanner.nextRecord()) visit(Assignment(scanner, data_.count()));
  }

  static std::vector<int> elementsOf(const Assignment& line) {
    if (!pairKeywords().contains(line.keyword()))
      line.scanner.fail("{} is no keyword of MEAM", inQuotes(line.keyword()));
    return line.indices(line.keyword() == "Cmin" || line.keyword() == "Cmax" ? 3 : 2);
  }
  static bool isDescending(const Assignment& line) {
    return elementsOf(line)[0] > elementsOf(line)[1];
  }

  void readForPair(const Assignment& line) {
    const std::vector<int> at = elementsOf(line);
    const int pairing = pairIndex(at[0], at[1]);
    if (at.size() == 3) {
      MeamData::Limits& limits = data_.limits[pairing * data_.count() + at[2]];
      (line.keyword() == "Cmin" ? limits.least : limits.most) = line.number(-100, 12);
    } else {
      pairKeywords().at(line.keyword())(line, data_.references[pairing]);
      requireKnownStructure(line.scanner, data_.references[pairing], at[0] == at[1]);
    }
  }

  using Setter = void (*)(const Assignment&, MeamData::Reference&);
  static const std::map<std::string_view, Setter>& pairKeywords() {
    using Line = const Assignment&;
    using Pair = MeamData::Reference&;
    static const std::map<std::string_view, Setter> keywords{
        {"Ec", [](Line line, Pair pair) { pair.energy = line.number(); }},
        {"re", [](Line line, Pair pair) { pair.distance = line.number(0, 100); }},
        {"alpha", [](Line line, Pair pair) { pair.stiffness = line.number(); }},
        {"attrac", [](Line line, Pair pair) { pair.attraction = line.number(); }},
        {"repuls", [](Line line, Pair pair) { pair.repulsion = line.number(); }},
        {"theta", [](Line line, Pair pair) { pair.angle = line.number(1, 180); }},
        {"nn2", [](Line line, Pair pair) { pair.hasSecondNeighbors = line.whole(1) == 1; }},
        {"zbl", [](Line line, Pair pair) { pair.hasCore = line.whole(1, -1000) == 1; }},
        {"lattce", [](Line line, Pair pair) { pair.structure = lowerCase(line.word()); }},
        {"delta", [](Line line, Pair pair) { pair.heat = line.number(); }},
        {"Cmin", nullptr},
        {"Cmax", nullptr}};
    return keywords;
  }

  bool readGlobal(const Assignment& line) {
    const std::string_view keyword = line.keyword();
    if (keyword == "rc")
      data_.cutoff = line.number(0.5, 20);
    else if (keyword == "delr")
      data_.fade = line.number(1e-6, 20);
    else if (keyword == "gsmooth_factor")
      data_.sharpness = line.number(1e-6);
    else if (keyword == "augt1")
      augments_ = line.whole(1) == 1;
    else if (keyword == "ialloy")
      data_.averaging = static_cast<Averaging>(line.whole(2));
    else if (keyword == "erose_form")
      data_.roseForm = line.whole(2);
    else if (keyword == "mixture_ref_t")
      data_.mixesReference = line.whole(1) == 1;
    else if (keyword == "emb_lin_neg")
      data_.isLinearBelowZero = line.whole(1) == 1;
    else if (keyword == "bkgd_dyn")
      data_.hasPlainReference = line.whole(1) == 1;
    else
      return false;
    line.indices(0);
    return true;
  }

  static void requireKnownStructure(const TextScanner& scanner, const MeamData::Reference& pair,
                                    bool isOneElement) {
    const std::optional<ReferenceStructure> structure = referenceStructure(pair.structure);
    if (!structure)
      scanner.fail("{} is no reference structure; there are {}", inQuotes(pair.structure),
                   referenceNames);
    if (isOneElement && structure->sites[0].like > 0)
      scanner.fail("{} is a structure of two elements", pair.structure);
    if (isOneElement && pair.distance == 0) scanner.fail("re of an element must be above 0");
  }

  MeamData& data_;
  bool augments_ = true;
};

}  // namespace

MeamData parseMeamFiles(std::span<const PotentialText> files,
                        const std::vector<std::string>& entries,
                        std::vector<std::string>& warnings) {
  if (files.size() > 2)
    throw InputError("MEAM has a library and a file of parameters, but -p names {} files",
                     files.size());
  constexpr std::size_t longest = 2 << 20;
  for (const PotentialText& file : files) {
    if (file.text.size() > longest)
      throw InputError("{} is no MEAM file: it holds over 2 MiB", file.name);
  }
  MeamData data;
  const std::vector<LibraryEntry> library = readMeamLibrary(files[0], entries, data);
  ParameterReader reader(data);
  if (files.size() == 2) reader.read(files[1]);
  reader.complete();
  if (files.size() == 1) return data;
  reader.refuseOtherNumbering(files[1], library);
  if (const auto warning = reader.warningOfIdleLines(files[1])) warnings.push_back(*warning);
  return data;
}

}  // namespace comd
