// The sums that a tile has for each of its slots, in shared memory. Many threads add to one slot at
// once. The sums are integers, so the order cannot matter.
//
// There a 64-bit atomic takes as long as eleven of 32 bits. So a sum in double precision is kept as
// two wrapping words that overlap, with no carry between them:
//
//   bit     63      55        31   24         0
//   low                        [-------------]      exact, but it wraps
//   high             [--------------]               it lacks the carries out of bits 0 to 23
//
// So high·2²⁴ falls short of the sum by the terms' low 24 bits. With at most 256 terms that is less
// than 2³², and therefore equals low − high·2²⁴, modulo 2³².
#pragma once

#include "physics/safe_zone.hpp"
#include "scratchpad.cuh"

namespace comd::cuda::half {

/// Added to the count of pairs, above the bits of any real count.
inline constexpr unsigned outOfRangeMark = 1U << 16;

inline constexpr int highShift = 24;
/// The most terms that one slot may get. A sum of so many from the SafeZone fits the high word.
inline constexpr unsigned mostTerms = 1U << (32 - highShift);
static_assert(mostTerms * SafeZone::mostSteps <= 1ULL << (31 + highShift));

/// The first of the sums counts the pairs, upwards. All start as zero.
template <class Pass, bool = isDouble<typename Pass::Real>>
class TileSums;

/// A record for each slot, of an odd number of words, so that they start in all banks.
template <class Pass>
class TileSums<Pass, false> {
 public:
  static constexpr int slotBytes = 4 * (Pass::sumCount | 1);

  __device__ TileSums(std::byte* memory, unsigned /*slots*/)
      : start_(kept(sharedAddress(memory))) {}

  __device__ void addPairs(Slot slot, unsigned pairs) const { atomicAdd(recordOf(slot), pairs); }
  __device__ void add(Slot slot, const typename Pass::Sums& terms) const {
#pragma unroll
    for (int sum = 1; sum < Pass::sumCount; ++sum) atomicAdd(recordOf(slot) + sum, terms[sum]);
  }
  /// Leaves zeros.
  __device__ typename Pass::Sums take(Slot slot) const {
    typename Pass::Sums sums;
#pragma unroll
    for (int sum = 0; sum < Pass::sumCount; ++sum)
      sums[sum] = std::exchange(recordOf(slot)[sum], 0);
    return sums;
  }

 private:
  __device__ unsigned* recordOf(Slot slot) const {
    return &sharedAt<unsigned>(slot.address(slotBytes, start_));
  }

  unsigned start_;
};

/// The sums go two by two into arrays of 16-byte records. An odd one has 8-byte records, and the
/// count comes last:
///
///   | low high low high | ...  | low high | ...  | pairs | ...
///
/// Eight lanes' slots differ modulo 8, but the four quarters of a warp meet. So each quarter goes
/// through a record's words in another order.
template <class Pass>
class TileSums<Pass, true> {
  static constexpr int wide = Pass::sumCount - 1;

 public:
  static constexpr int slotBytes = 8 * wide + 4;

  __device__ TileSums(std::byte* memory, unsigned slots)
      : start_(sharedAddress(memory)), slots_(slots) {
    const unsigned quarter = threadIdx.x / 8 % 4;
    firstShift_ = kept(quarter % 2 * highShift);
    secondShift_ = kept(highShift - firstShift_);
    myTwo_ = kept(start_ + 4 * quarter);
    myOdd_ = kept(arrayOf(wide) + 4 * (quarter % 2));
    choice_ = kept(quarter < 2 ? 0x3210 : 0x7654);
  }

  __device__ void addPairs(Slot slot, unsigned pairs) const { atomicAdd(&pairsOf(slot), pairs); }
  __device__ void add(Slot slot, const typename Pass::Sums& terms) const {
    const auto termOf = [&](int sum) { return bitCast<uint2>(terms[sum]); };
#pragma unroll
    for (int sum = 1; sum < wide; sum += 2) {
      const unsigned address = slot.address(16, myTwo_ + 8 * (sum - 1) * slots_);
      addTerm(address, chosen(termOf(sum), termOf(sum + 1)));
      addTerm(address ^ 8, chosen(termOf(sum + 1), termOf(sum)));
    }
    if constexpr (wide % 2 == 1) addTerm(slot.address(8, myOdd_), termOf(wide));
  }

  /// Leaves zeros.
  __device__ typename Pass::Sums take(Slot slot) const {
    typename Pass::Sums sums{std::exchange(pairsOf(slot), 0)};
#pragma unroll
    for (int sum = 1; sum < wide; sum += 2) {
      const uint4 words = std::exchange(sharedAt<uint4>(slot.address(16, arrayOf(sum))), {});
      sums[sum] = joined(words.x, words.y);
      sums[sum + 1] = joined(words.z, words.w);
    }
    if constexpr (wide % 2 == 1) {
      const uint2 words = std::exchange(sharedAt<uint2>(slot.address(8, arrayOf(wide))), {});
      sums[wide] = joined(words.x, words.y);
    }
    return sums;
  }

 private:
  __device__ static std::uint64_t joined(unsigned low, unsigned high) {
    const auto least =
        static_cast<std::uint64_t>(std::int64_t{static_cast<int>(high)} << highShift);
    return least + (low - static_cast<unsigned>(least));
  }
  __device__ void addTerm(unsigned address, uint2 term) const {
    atomicAdd(&sharedAt<unsigned>(address), __funnelshift_r(term.x, term.y, firstShift_));
    atomicAdd(&sharedAt<unsigned>(address ^ 4), __funnelshift_r(term.x, term.y, secondShift_));
  }
  __device__ unsigned arrayOf(int sum) const { return start_ + 8 * (sum - 1) * slots_; }
  __device__ unsigned& pairsOf(Slot slot) const {
    return sharedAt<unsigned>(slot.address(4, arrayOf(wide + 1)));
  }
  /// The first in the lower half of a warp, and the second in the upper.
  __device__ uint2 chosen(uint2 first, uint2 second) const {
    const auto choose = [&](unsigned a, unsigned b) {
      asm("prmt.b32 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(choice_));
      return a;
    };
    return {choose(first.x, second.x), choose(first.y, second.y)};
  }

  unsigned start_, slots_;
  unsigned firstShift_, secondShift_, myTwo_, myOdd_, choice_;  // of this lane
};

}  // namespace comd::cuda::half
