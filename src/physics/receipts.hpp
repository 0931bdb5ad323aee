// What the passes leave with each atom to prove that they ran there. The integrator reads both at
// every step and is bound by memory, so each is only 16 bits.
#pragma once

#include <bit>
#include <cstdint>

#include "physics/numbers.hpp"
#include "support/triangle.hpp"

namespace comd {

/// Of a pass before the force pass, or on a measured step of that pass itself: the step, the count
/// of pairs and two flags. Zero is no step's receipt.
struct PairReceipt {
  static constexpr std::uint16_t pairMask = 2047;
  static constexpr std::uint16_t stampMask = 7 * (pairMask + 1);
  static constexpr std::uint16_t pastTableBit = 1U << 14;
  static constexpr std::uint16_t outOfRangeBit = 1U << 15;

  std::uint16_t word = 0;

  PairReceipt() = default;
  COMD_INLINE PairReceipt(std::uint32_t stamp, std::uint32_t pairs)
      : word(static_cast<std::uint16_t>(stamp | (pairs & pairMask))) {}

  COMD_INLINE void flag(bool inRange, bool pastTable) {
    word |= (inRange ? 0 : outOfRangeBit) | (pastTable ? pastTableBit : 0);
  }

  /// A run ends at the first pass that is missed, so a stale stamp is one step old.
  COMD_INLINE static std::uint32_t stampOf(std::int64_t step) {
    return (step % 7 + 1) * (pairMask + 1);
  }

  COMD_INLINE std::uint32_t pairs() const { return word & pairMask; }
};

/// Of the force pass: a sum of the step's stamp, the count of pairs and the force's folded bits.
/// The integrator forms it again from the earlier pass's count, and the force that it finds.
COMD_INLINE std::uint16_t forceReceipt(std::uint32_t stamp, std::uint32_t pairs,
                                       const Vec3& force) {
  const std::uint64_t bits =
      bitsOf(force.x) ^ std::rotl(bitsOf(force.y), 5) ^ std::rotl(bitsOf(force.z), 11);
  const auto half = static_cast<std::uint32_t>(bits ^ (bits >> 32));
  return static_cast<std::uint16_t>(stamp + (pairs & PairReceipt::pairMask) +
                                    (half ^ (half >> 16)));
}

/// Of the stress pass, likewise.
COMD_INLINE std::uint16_t stressReceipt(std::uint32_t stamp, std::uint32_t pairs,
                                        const Triangle& stress) {
  return forceReceipt(forceReceipt(stamp, pairs, stress.diagonal), 0, stress.tilt);
}

}  // namespace comd
