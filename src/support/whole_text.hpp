// Reads a number that must fill its whole text.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace comd {

inline std::string_view withoutPlus(std::string_view word) {
  return word.starts_with('+') && !word.starts_with("+-") ? word.substr(1) : word;
}

/// Unlike strtod, from_chars ignores the locale and takes neither spaces nor hexadecimal.
template <class Number>
std::optional<Number> readWholeText(std::string_view text) {
  text = withoutPlus(text);
  Number value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

}  // namespace comd
