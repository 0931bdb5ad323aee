#pragma once

#include <cstdint>

namespace comd {

/// One of `count` nearly equal parts of a range.
struct Share {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  std::uint64_t first(std::uint64_t items) const { return boundary(index, items); }
  std::uint64_t end(std::uint64_t items) const { return boundary(index + 1, items); }
  /// One of the parts of this part.
  Share divided(const Share& part) const {
    return {index * part.count + part.index, count * part.count};
  }

 private:
  std::uint64_t boundary(std::uint64_t place, std::uint64_t items) const {
    return static_cast<std::uint64_t>(static_cast<unsigned __int128>(items) * place / count);
  }
};

}  // namespace comd
