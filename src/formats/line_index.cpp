#include "formats/line_index.hpp"

#include <string>

namespace comd {

LineSurvey surveyLines(std::istream& stream, std::uint64_t first, std::uint64_t end,
                       std::optional<std::uint64_t> mostAtoms) {
  constexpr std::uint64_t spare = 1 << 22;  // records, for frames whose first lines are damaged
  std::uint64_t announced = spare;
  LineSurvey survey;
  std::string line;
  if (first > 0) {
    std::getline(stream.seekg(static_cast<std::streamoff>(first - 1)), line);
    survey.start.offset = first + line.size();
  }
  Bookmark& here = survey.end = survey.start;
  std::optional<Bookmark> previous;
  bool afterCount = false;
  while (std::getline(stream, line)) {
    std::string_view rest = here.offset == 0 ? withoutByteOrderMark(line) : line;
    const std::string_view word = takeWord(rest);
    if (afterCount && lowerCase(line).find("lattice") != line.npos) survey.lastFrame = previous;
    if (!endsWords(word) && line.find("Lattice=") != line.npos) survey.beforeLastLattice = previous;
    if (here.offset >= end) break;
    if (std::string_view item = rest; word == "ITEM:" && takeWord(item) == "TIMESTEP")
      survey.lastFrame = here;
    afterCount = parseInteger(word) && endsWords(takeWord(rest));
    if (mostAtoms) {
      const auto count =
          static_cast<std::uint64_t>(afterCount ? parseInteger(word).value_or(0) : 0);
      if (count > 0 && count <= *mostAtoms)
        announced = std::max(announced, here.records + 2 * count + spare);
      if (here.records > announced) break;
    }
    previous = here;
    here.offset += line.size() + 1;
    here.lines += 1;
    here.records += endsWords(word) ? 0 : 1;
  }
  return survey;
}

LineIndex::LineIndex(std::span<const LineSurvey> surveys) {
  Bookmark before;
  const auto inFile = [&](const Bookmark& place) {
    return Bookmark{place.offset, before.lines + place.lines, before.records + place.records};
  };
  for (const LineSurvey& survey : surveys) {
    bookmarks.push_back(inFile(survey.start));
    if (survey.lastFrame) lastFrame = inFile(*survey.lastFrame);
    if (survey.beforeLastLattice) beforeLastLattice = inFile(*survey.beforeLastLattice);
    before = inFile(survey.end);
  }
}

}  // namespace comd
