// A library's entry has 19 words, over any number of lines. Its names may be in quotes:
//
//   elt lat z ielement atwt   alpha b0 b1 b2 b3 alat esub asub   t0 t1 t2 t3 rozero ibar
//
// Of two entries with one name the first counts, and only those that are asked for must be sound.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <sstream>

#include "formats/element_symbols.hpp"
#include "formats/meam_file.hpp"
#include "formats/standard_masses.hpp"
#include "formats/text_scanner.hpp"
#include "physics/meam_structures.hpp"

namespace comd {
namespace {

constexpr std::array entryFields{"elt", "lat", "z",  "ielement", "atwt", "alpha", "b0",
                                 "b1",  "b2",  "b3", "alat",     "esub", "asub",  "t0",
                                 "t1",  "t2",  "t3", "rozero",   "ibar"};

std::string unquoted(std::string_view word) {
  std::string text(word);
  std::erase_if(text, [](char letter) { return letter == '\'' || letter == '"'; });
  return text;
}

bool startsEntry(const Words& words) {
  return words.size() >= 2 && !isNumber(words[0]) &&
         referenceStructure(lowerCase(unquoted(words[1])));
}

/// The words of one entry, each with its line.
class EntryText {
 public:
  /// From the scanner's record on. It leaves the scanner on the next entry's.
  explicit EntryText(TextScanner& scanner) : file_(scanner.name()) {
    do {
      for (const std::string_view word : scanner.words())
        words_.emplace_back(unquoted(word), scanner.lineNumber());
    } while (scanner.nextRecord() && words_.size() < entryFields.size() &&
             !startsEntry(scanner.words()));
  }

  const std::string& name() const { return words_[0].first; }

  LibraryEntry read() const {
    if (words_.size() != entryFields.size()) {
      throw LineError(
          file_, words_.back().second,
          fmt::format("the entry {} has {} words, and must have 19{}", inQuotes(name()),
                      words_.size(),
                      words_.size() == 25 ? ": multi-state MEAM is not supported" : ""));
    }
    MeamData::Reference reference;
    reference.structure = lowerCase(word("lat").first);
    const std::optional<ReferenceStructure> structure = referenceStructure(reference.structure);
    require(structure && structure->nearest > 0, "lat",
            "fcc, bcc, hcp, sc, dia, dia3, dim, lin, zig or tri");
    require(number("z") == structure->neighbors(), "z",
            fmt::format("{}, as in {}", structure->neighbors(), reference.structure));
    require(number("t0") == 1, "t0", "1");
    const double form = number("ibar");
    require(form == 0 || form == 1 || form == 3 || form == 4 || form == -5, "ibar",
            "0, 1, 3, 4 or -5");
    const double charge = number("ielement");
    require(charge >= 0 && charge <= 1000 && charge == std::floor(charge), "ielement",
            "an atomic number");
    reference.energy = number("esub");
    reference.distance = positive("alat") * structure->nearest;
    reference.stiffness = number("alpha");
    const MeamData::Entry entry{{name(), atomicNumberOf(name()), positive("atwt"), number("alat"),
                                 reference.structure, name()},
                                charge,
                                {number("b0"), number("b1"), number("b2"), number("b3")},
                                {number("t1"), number("t2"), number("t3")},
                                positive("rozero"),
                                number("asub"),
                                static_cast<int>(form)};
    return {entry, reference};
  }

 private:
  const std::pair<std::string, std::uint64_t>& word(std::string_view field) const {
    return words_[std::ranges::find(entryFields, field) - entryFields.begin()];
  }
  void require(bool holds, std::string_view field, std::string_view wanted) const {
    if (holds) return;
    throw LineError(file_, word(field).second,
                    fmt::format("{} of the entry {} must be {}, not {}", field, inQuotes(name()),
                                wanted, inQuotes(word(field).first)));
  }
  double number(std::string_view field) const {
    const std::optional<double> value = parseNumber(word(field).first);
    require(value && std::abs(*value) <= 1e6, field, "a number within a million of 0");
    return *value;
  }
  double positive(std::string_view field) const {
    require(number(field) > 0, field, "above 0");
    return number(field);
  }

  std::string file_;
  std::vector<std::pair<std::string, std::uint64_t>> words_;
};

/// An entry such as AlS is its element by atomic number. Many libraries have a 1 there for every
/// entry, so the mass must bear it out. Two entries of one element keep their own names.
void nameElements(std::vector<MeamData::Entry>& entries) {
  for (MeamData::Entry& entry : entries) {
    const int number = static_cast<int>(entry.charge);
    const bool fits =
        std::abs(entry.element.mass - standardMassOf(number)) < 0.1 * entry.element.mass + 2;
    if (entry.element.atomicNumber == 0 && fits) entry.element.atomicNumber = number;
  }
  for (MeamData::Entry& entry : entries) {
    const int number = entry.element.atomicNumber;
    const auto isSame = [&](const MeamData::Entry& other) {
      return other.element.atomicNumber == number;
    };
    if (number > 0 && std::ranges::count_if(entries, isSame) == 1)
      entry.element.name = symbolOf(number);
  }
}

}  // namespace

bool isMeamLibrary(const PotentialText& file) {
  std::istringstream stream(withPlainSigns(file.text.substr(0, 1 << 16)));
  TextScanner scanner(stream, file.name);
  scanner.setCommentMarks("#");
  if (!scanner.nextRecord()) return false;
  const Words& words = scanner.words();
  return startsEntry(words) && words.size() >= 3 && isNumber(words[2]);
}

std::vector<LibraryEntry> readMeamLibrary(const PotentialText& file,
                                          const std::vector<std::string>& entries, MeamData& data) {
  std::istringstream stream(withPlainSigns(file.text));
  TextScanner scanner(stream, file.name);
  scanner.setCommentMarks("#");
  std::map<std::string, EntryText> found;
  std::vector<LibraryEntry> sound;
  for (scanner.nextRecord(); !scanner.words().empty();) {
    const bool looksSound = startsEntry(scanner.words());
    const EntryText entry(scanner);
    if (std::ranges::count(entries, entry.name()) > 0) found.try_emplace(entry.name(), entry);
    try {
      if (looksSound) sound.push_back(entry.read());
    } catch (
        const InputError&) {  // NOLINT(bugprone-empty-catch): it only matters if it is asked for
    }
  }
  data.entries.resize(entries.size());
  data.references.resize(entries.size() * (entries.size() + 1) / 2);
  data.limits.resize(data.references.size() * entries.size());
  for (int a = 0; a < data.count(); ++a) {
    if (!found.contains(entries[a])) {
      if (sound.empty())
        throw InputError(
            "{} is no MEAM library: it has no entries, and the library must come first", file.name);
      std::vector<std::string> names;
      for (const LibraryEntry& other :
           std::span(sound).first(std::min<std::size_t>(sound.size(), 100)))
        names.push_back(inQuotes(other.first.element.entry));
      throw InputError("the library {} has no entry {}; it has {}", file.name, inQuotes(entries[a]),
                       fmt::join(names, ", "));
    }
    std::tie(data.entries[a], data.references[pairIndex(a, a)]) = found.at(entries[a]).read();
  }
  nameElements(data.entries);
  return sound;
}

}  // namespace comd
