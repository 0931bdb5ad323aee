#include "formats/text_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "support/whole_text.hpp"

namespace comd {
namespace {

std::optional<double> parseCNumber(std::string_view word) {
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error == std::errc::invalid_argument || end != word.data() + word.size()) return {};
  // from_chars does not say whether it overflowed or underflowed.
  if (error == std::errc::result_out_of_range) return std::atof(std::string(word).c_str());
  return value;
}

/// Respells 1.0D+03, 1.0-103 (Fortran drops the letter to fit three digits) and 1.0E+3.0.
std::string withCExponent(std::string_view word) {
  std::string text = lowerCase(word);
  std::ranges::replace(text, 'd', 'e');
  if (text.find('e') != text.npos) {
    if (text.ends_with(".0")) text.resize(text.size() - 2);
  } else if (const auto sign = text.find_last_of("+-");
             sign != text.npos && sign + 4 == text.size() && text.find('.') < sign) {
    text.insert(sign, 1, 'e');
  }
  return text;
}

}  // namespace

std::optional<double> parseNumber(std::string_view word) {
  word = withoutPlus(word);
  const auto value = parseCNumber(word);
  return value ? value : parseCNumber(withCExponent(word));
}

std::optional<std::int64_t> parseInteger(std::string_view word) {
  return readWholeText<std::int64_t>(word);
}

std::string_view takeWord(std::string_view& text) {
  const auto begin = std::find_if_not(text.begin(), text.end(), isBlank);
  const auto end = std::find_if(begin, text.end(), isBlank);
  text = {end, text.end()};
  return {begin, end};
}

std::string_view withoutByteOrderMark(std::string_view line) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return line.substr(line.starts_with(mark) ? mark.size() : 0);
}

std::string withPlainSigns(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 12> signs{{{"\u00a0", ' '},
                                                                     {"\u2002", ' '},
                                                                     {"\u2003", ' '},
                                                                     {"\u2009", ' '},
                                                                     {"\u200b", ' '},
                                                                     {"\u202f", ' '},
                                                                     {"\u2013", '-'},
                                                                     {"\u2212", '-'},
                                                                     {"\u2018", '\''},
                                                                     {"\u2019", '\''},
                                                                     {"\u201c", '"'},
                                                                     {"\u201d", '"'}}};
  std::string plain;
  while (!text.empty()) {
    const auto* sign =
        std::ranges::find_if(signs, [&](const auto& one) { return text.starts_with(one.first); });
    plain += sign == signs.end() ? text.front() : sign->second;
    text.remove_prefix(sign == signs.end() ? 1 : sign->first.size());
  }
  return plain;
}

Words splitWords(std::string_view text) {
  Words words;
  for (auto word = takeWord(text); !word.empty(); word = takeWord(text)) words.push_back(word);
  return words;
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

std::string inQuotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown;
  for (const unsigned char letter : text.substr(0, longest)) {
    shown += std::isprint(letter) ? std::string(1, letter) : fmt::format("\\x{:02X}", letter);
  }
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

bool TextScanner::nextLine() {
  words_.clear();
  comment_ = {};
  if (!std::getline(stream_, line_)) {
    if (stream_.bad()) fail("reading failed: {}", std::strerror(errno));
    if (lineNumber_ == 0) throw InputError("{}: the file is empty", name_);
    line_.clear();
    return false;
  }
  if (++lineNumber_ == 1) line_ = std::string(withoutByteOrderMark(line_));
  if (line_.find('\0') != line_.npos) {
    fail(
        "this is not plain text: the file is damaged, saved as UTF-16, or compressed by other "
        "means than gzip");
  }
  if (lineNumber_ == 1 && unterminated() && std::ranges::count(line_, '\r') > 1) {
    fail("the lines end in CR alone; save the file with LF or CR LF line ends");
  }

  splitLine();
  if (!words_.empty()) ++records_;
  return true;
}

void TextScanner::splitLine() {
  const std::string_view line = line_;
  const bool hasMark =
      line.find('#') != line.npos || line.find_first_of(commentMarks_) != line.npos;
  std::string_view rest = line;
  for (auto word = takeWord(rest); !word.empty(); word = takeWord(rest)) {
    const std::size_t mark = hasMark ? commentIn(word) : word.npos;
    if (mark > 0) words_.push_back(word.substr(0, mark));
    if (mark == word.npos) continue;
    comment_ = {word.data() + mark + 1, line.data() + line.size()};
    return;
  }
}

std::size_t TextScanner::commentIn(std::string_view word) const {
  const std::size_t hash = word.find('#');
  if (hash == 0 || (hash != word.npos && isNumber(word.substr(0, hash)))) return hash;
  // A LineIndex counts the records, and knows no other marks.
  return word.find_first_of(commentMarks_, words_.empty() ? 1 : 0);
}

bool TextScanner::nextRecord() {
  while (nextLine()) {
    if (!words_.empty()) return true;
  }
  return false;
}

void TextScanner::skipTo(std::uint64_t record) {
  const auto after = std::ranges::lower_bound(index_, record, {}, &Bookmark::records);
  if (after != index_.begin() && after[-1].lines > lineNumber_) seek(after[-1]);
  while (records_ < record && nextRecord()) {
  }
}

void TextScanner::seek(const Bookmark& place) {
  stream_.clear();
  stream_.seekg(static_cast<std::streamoff>(place.offset));
  lineNumber_ = place.lines;
  records_ = place.records;
}

std::string_view TextScanner::word(std::size_t index, std::string_view what) const {
  if (index >= words_.size()) fail("the {} ends before {}", stream_.eof() ? "file" : "line", what);
  return words_[index];
}

double TextScanner::number(std::size_t index, std::string_view what) const {
  return number(word(index, what), what);
}

double TextScanner::number(std::string_view text, std::string_view what) const {
  const auto value = parseNumber(text);
  if (!value || !std::isfinite(*value)) {
    fail("{} must be a finite number, not {}", what, inQuotes(text));
  }
  return *value;
}

std::int64_t TextScanner::integer(std::size_t index, std::string_view what,
                                  std::int64_t least) const {
  const auto value = parseInteger(word(index, what));
  if (!value || *value < least) {
    fail("{} must be a whole number from {} up, not {}", what, least, inQuotes(words_[index]));
  }
  return *value;
}

void TextScanner::failAt(std::uint64_t line, std::string_view reason) const {
  LineError error(name_, line, reason);
  if (stream_.fail()) error.line += 1;
  throw LineError(error);
}

}  // namespace comd
