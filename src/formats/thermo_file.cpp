#include "formats/thermo_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "formats/text_scanner.hpp"

namespace comd {
namespace {

/// The header and the row, each as a line.
std::pair<std::string, std::string> linesOf(const Row& row,
                                            const std::vector<std::string>& elements) {
  std::string names, values;
  for (const Figure& entry : row.allColumns(elements)) {
    names += entry.name + ",";
    values += textOf(entry) + ",";
  }
  names.back() = values.back() = '\n';
  return {names, values};
}

}  // namespace

ThermoFile::ThermoFile(std::string path, std::vector<std::string> elements, bool extend)
    : path_(std::move(path)),
      elements_(std::move(elements)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (extend ? O_APPEND : O_TRUNC),
                 0666)) {
  if (!file_) fail();
  hasHeader_ = extend && lseek(file_.number(), 0, SEEK_END) > 0;
}

void ThermoFile::write(const Row& row) {
  const auto [names, values] = linesOf(row, elements_);
  header_ = names;
  const std::string lines = std::exchange(hasHeader_, true) ? values : names + values;
  for (std::string_view rest = lines; !rest.empty();) {
    const ssize_t written = ::write(file_.number(), rest.data(), rest.size());
    if (written < 0) fail();
    rest.remove_prefix(written);
  }
}

bool ThermoFile::takes(const std::string& path, const Row& row,
                       const std::vector<std::string>& elements) const {
  return path == path_ && elements == elements_ && linesOf(row, elements).first == header_;
}

void ThermoFile::sync() {
  if (fsync(file_.number()) != 0 && errno != EINVAL) fail();  // a pipe or terminal has no disk
}

void ThermoFile::fail() const {
  throw InputError("cannot write {}: {}", path_, std::strerror(errno));
}

SoundPart ThermoFile::findSoundPart(std::istream& file, const Row& now,
                                    const std::vector<std::string>& elements, bool isKnown) {
  constexpr std::size_t potentialColumn = 3;  // which a restart's other flags cannot change
  std::string header = linesOf(now, elements).first;
  header.pop_back();
  SoundPart sound;
  for (std::string line; readWholeLine(file, line); sound.bytes += line.size() + 1) {
    if (sound.bytes == 0 && splitWords(line) != splitWords(header)) return {};
    std::ranges::replace(line, ',', ' ');
    const Words cells = splitWords(line);
    const auto step = cells.size() > potentialColumn ? parseInteger(cells[0]) : std::nullopt;
    if (step > now.step) break;
    if (step == now.step && !isKnown && parseNumber(cells[potentialColumn]) != now.potential)
      return {};
    if (step) sound.lastStep = step;
  }
  return sound;
}

}  // namespace comd
