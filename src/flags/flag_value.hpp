// The word that follows a flag, read strictly: "4.9" is no cell count and "1,500" no temperature.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace comd {

/// Each conversion uses the whole text, or throws an InputError that names the flag.
class FlagValue {
 public:
  FlagValue(std::string flag, std::string text) : flag_(std::move(flag)), text_(std::move(text)) {}

  const std::string& text() const { return text_; }

  std::int64_t whole(std::int64_t least, std::int64_t most) const;
  int count(int most) const { return static_cast<int>(whole(1, most)); }

  /// A finite number; `wanted` completes the sentence "the flag needs ...".
  double number(std::string_view wanted) const;
  double between(double least, double most) const;
  double positive() const;
  double notNegative() const;

  std::uint64_t checksum() const;

  const std::string& oneOf(const std::vector<std::string_view>& names) const;
  const std::string& path() const;

  /// Some other text, of the same flag.
  FlagValue part(std::string text) const { return {flag_, std::move(text)}; }
  /// The pieces between separators, none of them empty.
  std::vector<FlagValue> split(char separator, std::string_view wanted) const;

  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  std::string flag_;
  std::string text_;
};

}  // namespace comd
