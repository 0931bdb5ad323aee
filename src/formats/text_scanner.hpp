// Lines, words and numbers of a text file, with errors that name the file and line.
#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.hpp"
#include "support/share.hpp"

namespace comd {

using Words = std::vector<std::string_view>;

/// A number as C or Fortran prints it, which may be infinite or NaN.
std::optional<double> parseNumber(std::string_view word);
inline bool isNumber(std::string_view word) { return parseNumber(word).has_value(); }
std::optional<std::int64_t> parseInteger(std::string_view word);

/// Carriage returns count as blanks, which covers CR LF and CR CR LF.
constexpr bool isBlank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
/// Removes the first word from `text` and returns it; empty if there is none.
std::string_view takeWord(std::string_view& text);
/// Whether a line's words are over: it has ended, or a comment starts.
constexpr bool endsWords(std::string_view word) { return word.empty() || word.front() == '#'; }
std::string_view withoutByteOrderMark(std::string_view line);
/// For text that was pasted from a paper: its typographic spaces, minus signs and quotes in ASCII.
std::string withPlainSigns(std::string_view text);
Words splitWords(std::string_view text);
std::string lowerCase(std::string_view text);
/// For messages: in quotes, shortened, with unprintable bytes escaped.
std::string inQuotes(std::string_view text);

class LineError : public InputError {
 public:
  LineError(const std::string& name, std::uint64_t line, std::string_view reason)
      : InputError("{}, line {}: {}", name, line, reason), line(line) {}

  std::uint64_t line;  // one past the last, if it is the end of the file that is at fault
};

/// The start of a line, and how many lines and records (lines with words) come before it.
struct Bookmark {
  std::uint64_t offset = 0, lines = 0, records = 0;
};

/// Holds one line at a time. Views of it last until the next line is read.
class TextScanner {
 public:
  /// An `index`, in ascending order, lets it skip records without reading them.
  TextScanner(std::istream& stream, std::string name, std::span<const Bookmark> index = {})
      : stream_(stream), name_(std::move(name)), index_(index) {}

  /// Moves to the next line, whatever it holds. At the end, returns false and has no words.
  bool nextLine();
  /// Moves to the next line that has words.
  bool nextRecord();
  /// Of the next `count` records, moves to each in `share` and calls `read(its place among them)`.
  /// Ends on the last of all, and returns how many there were before the end of the file.
  template <class Reader>
  std::uint64_t readRecords(std::uint64_t count, Share share, const Reader& read) {
    const std::uint64_t before = records_;
    const std::uint64_t end = share.end(count);
    skipTo(before + share.first(count));
    for (std::uint64_t k = share.first(count); k < end && nextRecord(); ++k) read(k);
    skipTo(before + count);
    return records_ - before;
  }
  /// From the next line on, any of these starts a comment even in the middle of a word. Otherwise
  /// only a '#' does, at the start of a word or right after a number.
  void setCommentMarks(std::string marks) { commentMarks_ = std::move(marks); }

  /// Goes to before a line.
  void seek(const Bookmark& place);
  /// Goes back to before the first line.
  void rewind() { seek({}); }

  const std::string& name() const { return name_; }
  std::uint64_t lineNumber() const { return lineNumber_; }
  std::string_view line() const { return line_; }
  /// The line's words, up to any comment.
  const Words& words() const { return words_; }
  /// What follows the comment's mark.
  std::string_view comment() const { return comment_; }
  /// Whether the file ends within this line, with no line end.
  bool unterminated() const { return stream_.eof(); }

  /// A word of this line by its place. These fail, using `what`, if it is absent or unsuitable.
  std::string_view word(std::size_t index, std::string_view what) const;
  double number(std::size_t index, std::string_view what) const;  // finite
  std::int64_t integer(std::size_t index, std::string_view what, std::int64_t least) const;
  /// Likewise for any part of this line.
  double number(std::string_view text, std::string_view what) const;

  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    failAt(lineNumber_, fmt::format(format, std::forward<Arguments>(arguments)...));
  }
  [[noreturn]] void failAt(std::uint64_t line, std::string_view reason) const;

 private:
  void skipTo(std::uint64_t record);
  void splitLine();
  std::size_t commentIn(std::string_view word) const;

  std::istream& stream_;
  std::string name_;
  std::span<const Bookmark> index_;
  std::uint64_t lineNumber_ = 0, records_ = 0;
  std::string commentMarks_;
  std::string line_;
  Words words_;
  std::string_view comment_;
};

}  // namespace comd
