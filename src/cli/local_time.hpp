#pragma once

#include <array>
#include <ctime>
#include <string>

namespace comd {

/// Now, in strftime's notation.
inline std::string localTime(const char* format) {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, localtime_r(&now, &parts))};
}

}  // namespace comd
