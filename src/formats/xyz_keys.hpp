// The second line of a frame of extended XYZ: key=value pairs, among any other text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/text_scanner.hpp"

namespace comd {

class XyzKeys {
 public:
  using Shape = bool (*)(const std::string& value);

  /// The scanner must stay on that line.
  explicit XyzKeys(const TextScanner& scanner);

  /// The value of the key as it is spelt here. Failing that, of the key in another case, if the
  /// value has the right shape: `lattice=fcc` is a remark, and no box.
  std::optional<std::string> find(std::string_view key, Shape hasShape) const;
  /// In any case and of any shape.
  std::optional<std::string> find(std::string_view key) const;

 private:
  const TextScanner& scanner_;
  std::vector<std::pair<std::string, std::string>> pairs_;
};

/// T, True or a number other than 0; F, False or 0.
std::optional<bool> parseLogical(std::string_view word);

}  // namespace comd
