#pragma once

#include <cstdint>
#include <string_view>

#include "support/portable.hpp"

namespace comd {

/// A bijection in which every input bit flips half of the output bits, and 0 stays 0. The
/// constants are those of SplitMix64 (Steele, Lea and Flood; Stafford's variant 13).
COMD_INLINE std::uint64_t scramble(std::uint64_t word) {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9ULL;
  word = (word ^ (word >> 27)) * 0x94d049bb133111ebULL;
  return word ^ (word >> 31);
}

/// The hash of a sequence, one word longer.
COMD_INLINE std::uint64_t extendHash(std::uint64_t hash, std::uint64_t word) {
  return scramble(hash + 0x9e3779b97f4a7c15ULL) ^ scramble(word + hash * 0xd1342543de82ef95ULL);
}

inline std::uint64_t hashOfBytes(std::string_view bytes) {
  std::uint64_t hash = 0;
  for (const unsigned char byte : bytes) hash = extendHash(hash, byte);
  return hash;
}

}  // namespace comd
