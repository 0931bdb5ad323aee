#include "flags/flag_value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "support/errors.hpp"

namespace comd {
namespace {

/// Unlike strtod, from_chars ignores the locale and takes neither spaces nor hexadecimal.
template <class Number>
std::optional<Number> readWholeText(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

/// Also as in 1e4 or 2.5e6. The point is moved in the text, so nothing is rounded.
std::optional<std::int64_t> readWholeNumber(std::string_view text) {
  const std::size_t mark = text.find_first_of("eE");
  if (mark == text.npos) return readWholeText<std::int64_t>(text);
  const int exponent = readWholeText<int>(text.substr(mark + 1)).value_or(-1);
  const std::string_view mantissa = text.substr(0, mark);
  if (exponent < 0 || exponent > 18 || !readWholeText<double>(mantissa)) return std::nullopt;
  const std::size_t point = std::min(mantissa.find('.'), mantissa.size());
  std::string decimals(mantissa.substr(std::min(point + 1, mantissa.size())));
  if (decimals.find_first_not_of('0', exponent) != decimals.npos) return std::nullopt;
  decimals.resize(exponent, '0');
  return readWholeText<std::int64_t>(std::string(mantissa.substr(0, point)) + decimals);
}

}  // namespace

std::int64_t FlagValue::whole(std::int64_t least, std::int64_t most) const {
  const auto value = readWholeNumber(text_);
  if (!value || *value < least || *value > most) {
    refuse(fmt::format("a whole number from {} to {}", least, most));
  }
  return *value;
}

double FlagValue::number(std::string_view wanted) const {
  const auto value = readWholeText<double>(text_);
  if (!value || !std::isfinite(*value)) refuse(wanted);
  return *value + 0.0;  // turns -0 into 0
}

double FlagValue::between(double least, double most) const {
  const std::string wanted = fmt::format("a number from {} to {}", least, most);
  const double value = number(wanted);
  if (value < least || value > most) refuse(wanted);
  return value;
}

double FlagValue::positive() const {
  constexpr std::string_view wanted = "a number above 0";
  const double value = number(wanted);
  if (value <= 0) refuse(wanted);
  return value;
}

double FlagValue::notNegative() const {
  constexpr std::string_view wanted = "a number, 0 or more";
  const double value = number(wanted);
  if (value < 0) refuse(wanted);
  return value;
}

std::uint64_t FlagValue::checksum() const {
  // One that lost a digit on its way here would condemn every rank.
  const std::string digits = text_.substr(text_.starts_with("0x") ? 2 : 0);
  if (digits.size() != 16 || digits.find_first_not_of("0123456789abcdefABCDEF") != digits.npos)
    refuse("a checksum of 16 hexadecimal digits");
  return std::stoull(digits, nullptr, 16);
}

const std::string& FlagValue::oneOf(const std::vector<std::string_view>& names) const {
  if (std::find(names.begin(), names.end(), text_) == names.end()) {
    refuse(fmt::format("one of {}", fmt::join(names, ", ")));
  }
  return text_;
}

const std::string& FlagValue::path() const {
  // With its value forgotten, a flag swallows the next one: "--json -e" would run Lennard-Jones.
  if (text_.starts_with('-')) refuse("a path (put ./ before one that starts with a dash)");
  if (text_.empty()) refuse("a path");
  return text_;
}

std::vector<FlagValue> FlagValue::split(char separator, std::string_view wanted) const {
  std::vector<FlagValue> pieces;
  for (std::size_t start = 0; start <= text_.size();) {
    const std::size_t end = std::min(text_.find(separator, start), text_.size());
    if (end == start) refuse(wanted);
    pieces.emplace_back(flag_, text_.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

void FlagValue::refuse(std::string_view wanted) const {
  throw InputError("{} needs {}, not '{}'", flag_, wanted, text_);
}

}  // namespace comd
