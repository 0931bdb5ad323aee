#include "settings/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "support/errors.hpp"
#include "support/whole_text.hpp"

namespace comd {
namespace {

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

Value Value::of(std::string label) const {
  Value labelled = *this;
  labelled.label_ = std::move(label);
  return labelled;
}

std::string Value::textOr(const char* forNone) const {  // NOLINT(misc-no-recursion)
  if (const auto* text = std::get_if<std::string>(&content_)) return *text;
  if (const auto* whole = std::get_if<std::int64_t>(&content_)) return std::to_string(*whole);
  if (const auto* number = std::get_if<double>(&content_)) return fmt::format("{}", *number);
  const auto* items = std::get_if<Items>(&content_);
  if (items == nullptr) return forNone;
  std::string text;
  for (const Value& item : items->values) text += items->separator + item.textOr("None");
  return text.erase(0, 1);
}

std::int64_t Value::whole(std::int64_t least, std::int64_t most) const {
  const auto* given = std::get_if<std::int64_t>(&content_);
  const auto value = given != nullptr ? *given : readWholeNumber(text());
  if (!value || *value < least || *value > most) {
    refuse(fmt::format("a whole number from {} to {}", least, most));
  }
  return *value;
}

double Value::number(std::string_view wanted) const {
  const auto* given = std::get_if<double>(&content_);
  const auto value = given != nullptr ? *given : readWholeText<double>(text());
  if (!value || !std::isfinite(*value)) refuse(wanted);
  return *value + 0.0;  // turns -0 into 0
}

double Value::between(double least, double most) const {
  const std::string wanted = fmt::format("a number from {} to {}", least, most);
  const double value = number(wanted);
  if (value < least || value > most) refuse(wanted);
  return value;
}

std::optional<double> Value::noneOr(double least, double most) const {
  return isNone() ? std::nullopt : std::optional(between(least, most));
}

double Value::positive() const {
  constexpr std::string_view wanted = "a number above 0";
  const double value = number(wanted);
  if (value <= 0) refuse(wanted);
  return value;
}

double Value::notNegative() const {
  constexpr std::string_view wanted = "a number, 0 or more";
  const double value = number(wanted);
  if (value < 0) refuse(wanted);
  return value;
}

std::uint64_t Value::checksum() const {
  // One that lost a digit on its way here would condemn every rank.
  const std::string digits = text().substr(text().starts_with("0x") ? 2 : 0);
  if (digits.size() != 16 || digits.find_first_not_of("0123456789abcdefABCDEF") != digits.npos)
    refuse("a checksum of 16 hexadecimal digits");
  return std::stoull(digits, nullptr, 16);
}

std::string Value::oneOf(const std::vector<std::string_view>& names) const {
  if (std::find(names.begin(), names.end(), text()) == names.end()) {
    refuse(fmt::format("one of {}", fmt::join(names, ", ")));
  }
  return text();
}

std::string Value::path() const {
  if (std::holds_alternative<None>(content_)) return {};
  // With its value forgotten, a flag swallows the next one: "--json -e" would run Lennard-Jones.
  if (text().starts_with('-')) refuse("a path (put ./ before one that starts with a dash)");
  if (text().empty()) refuse("a path");
  return text();
}

// NOLINTNEXTLINE(misc-no-recursion)
std::vector<Value> Value::split(char separator, std::string_view wanted) const {
  std::vector<Value> pieces;
  const auto* items = std::get_if<Items>(&content_);
  if (items != nullptr && items->separator == separator && !items->values.empty()) {
    for (const Value& item : items->values) {
      const std::vector<Value> inner = item.of(label_).split(separator, wanted);
      pieces.insert(pieces.end(), inner.begin(), inner.end());
    }
    return pieces;
  }
  const std::string all = text();
  if (!all.empty() && all.find(separator) == all.npos) return {*this};
  for (std::size_t start = 0; start <= all.size();) {
    const std::size_t end = std::min(all.find(separator, start), all.size());
    if (end == start) refuse(wanted);
    pieces.push_back(part(all.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

void Value::refuse(std::string_view wanted) const {
  throw InputError("{} needs {}, not '{}'", label_, wanted, text());
}

}  // namespace comd
