#include "formats/xyz_keys.hpp"

#include <algorithm>

namespace comd {
namespace {

/// Words and equals signs. Quotes and brackets hold a word together, and are dropped.
std::vector<std::string> splitKeyLine(const TextScanner& scanner) {
  const std::string_view line = scanner.line();
  std::vector<std::string> tokens(1);
  bool quoted = false;
  int depth = 0;
  // Anywhere but around a value, that sign is an apostrophe.
  const auto singleQuoteEnd = [&](std::size_t i) {
    if (line[i] != '\'' || quoted || depth > 0 || !tokens.back().empty()) return line.npos;
    const auto before =
        std::find_if_not(line.rend() - static_cast<std::ptrdiff_t>(i), line.rend(), isBlank);
    return before != line.rend() && *before == '=' ? line.find('\'', i + 1) : line.npos;
  };
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    if (letter == '\\' && i + 1 < line.size()) {
      tokens.back() += line[++i];
    } else if (const std::size_t end = singleQuoteEnd(i); end != line.npos) {
      tokens.back() = end > i + 1 ? line.substr(i + 1, end - i - 1) : " ";
      i = end;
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

}  // namespace

XyzKeys::XyzKeys(const TextScanner& scanner) : scanner_(scanner) {
  const std::vector<std::string> tokens = splitKeyLine(scanner);
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i] == "=") pairs_.emplace_back(tokens[i - 1], tokens[i + 1]);
  }
}

std::optional<std::string> XyzKeys::find(std::string_view key, Shape hasShape) const {
  std::optional<std::string> found;
  for (const bool exact : {true, false}) {
    for (const auto& [name, value] : pairs_) {
      if (exact ? name != key : lowerCase(name) != lowerCase(key) || !hasShape(value)) continue;
      if (found && splitWords(*found) != splitWords(value)) {
        scanner_.fail("{} is given twice, with different values", key);
      }
      found = value;
    }
    if (found) break;
  }
  return found;
}

std::optional<std::string> XyzKeys::find(std::string_view key) const {
  for (const auto& [name, value] : pairs_) {
    if (lowerCase(name) == lowerCase(key)) return value;
  }
  return {};
}

std::optional<bool> parseLogical(std::string_view word) {
  const std::string lower = lowerCase(word);
  if (lower == "t" || lower == "true") return true;
  if (lower == "f" || lower == "false") return false;
  if (const auto number = parseNumber(word)) return *number != 0;
  return {};
}

}  // namespace comd
