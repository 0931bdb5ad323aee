// What was given for a flag or a keyword, read strictly: "4.9" is no cell count and "1,500" no
// temperature.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "settings/choices.hpp"

namespace comd {

/// The command line gives only text. Each reading uses all of the value, or throws an InputError
/// that names the flag.
class Value {
 public:
  struct None {};
  /// As if they had been typed with this between them.
  struct Items {
    char separator;
    std::vector<Value> values;
  };
  using Content = std::variant<None, std::string, std::int64_t, double, Items>;

  explicit Value(Content content) : content_(std::move(content)) {}

  /// The same, as the value of a flag.
  Value of(std::string label) const;

  /// As it would be typed.
  std::string text() const { return textOr(""); }
  std::string textOr(const char* forNone) const;
  bool isNone() const { return textOr("none") == "none"; }

  std::int64_t whole(std::int64_t least, std::int64_t most) const;
  int count(int most) const { return static_cast<int>(whole(1, most)); }

  /// A finite number; `wanted` completes the sentence "the flag needs ...".
  double number(std::string_view wanted) const;
  double between(double least, double most) const;
  std::optional<double> noneOr(double least, double most) const;
  double positive() const;
  double notNegative() const;

  std::uint64_t checksum() const;

  std::string oneOf(const std::vector<std::string_view>& names) const;
  template <class Choice>
  Choice choice() const {
    const auto names = namesOf(Choice{});
    return *choiceNamed<Choice>(oneOf({names.begin(), names.end()}));
  }
  /// Empty for None.
  std::string path() const;

  /// Some other text, of the same flag.
  Value part(std::string text) const { return Value(std::move(text)).of(label_); }
  /// The pieces between separators, none of them empty.
  std::vector<Value> split(char separator, std::string_view wanted) const;

  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  Content content_;
  std::string label_;
};

}  // namespace comd
