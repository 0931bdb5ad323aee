// One atom's list while it is being built.
//
// The passes are bound by shared memory, which serves 16-byte loads to eight lanes at a time, and
// at full speed only if their slots all differ modulo 8. So entry e of lane l's list is, as far as
// the list allows, a slot ≡ l + e (mod 8). The sums are exact, so the order is ours to choose.
#pragma once

#include "gpu.cuh"

namespace comd::cuda {

inline constexpr int bankClasses = 8;

/// Entry 8·r + c is the r-th slot of class c, which is the slot less `turn`, modulo 8. If the lane
/// that will walk the list is known beforehand, that is the turn, and the entries are then in
/// order.
class OrderedList {
 public:
  /// With one round to spare, since the classes differ in size.
  static int roundsFor(int longest) {
    return std::min(255, (longest + bankClasses - 1) / bankClasses + 1);
  }
  /// An odd number of words, so that the threads' lists start in different banks.
  __host__ __device__ static int bytesFor(int rounds) {
    return sizeof(Header) + rounds * bankClasses * sizeof(Entry);
  }

  __device__ OrderedList(std::byte* lists, int which, int rounds, unsigned turn = 0)
      : header_(reinterpret_cast<Header*>(lists + which * bytesFor(rounds))),
        entries_(reinterpret_cast<Entry*>(header_ + 1)),
        rounds_(rounds),
        turn_(turn) {}

  __device__ int length() const { return length_; }

  /// Adds `last` − b for each bit b that is set.
  __device__ void add(int last, unsigned bits) {
    length_ += __popc(bits);
    if (length_ > rounds_ * bankClasses) return;
    while (bits != 0) {
      const int bit = 31 - __clz(bits);
      bits ^= 1U << bit;
      unsigned kind = (last - turn_ - bit) % bankClasses;
      int round = filled(kind);
      while (__builtin_expect(round == rounds_, 0)) round = filled(kind = (kind + 1) % bankClasses);
      entries_[round * bankClasses + kind] = static_cast<std::uint16_t>(last - bit);
      filled_ += 1ULL << (8 * kind);
    }
  }

  /// To the thread whose lane will walk the list.
  __device__ void handOver(unsigned ownSlot) const {
    *header_ = {ownSlot | length_ << 16, static_cast<unsigned>(filled_),
                static_cast<unsigned>(filled_ >> 32)};
  }
  /// Returns the own atom's slot, with the list's length in the high half.
  __device__ unsigned takeOver() {
    const Header header = *header_;
    length_ = header.head >> 16;
    filled_ = std::uint64_t{header.filledHigh} << 32 | header.filledLow;
    return header.head;
  }

  /// Moves the entries past the end into the gaps that the smaller classes leave before it.
  __device__ void closeGaps() {
    int giver = -1;
    int next = 0;  // the giver's last entry
    for (int taker = 0; taker < bankClasses; ++taker) {
      for (int gap = firstGap(taker); gap < length_; gap += bankClasses) {
        while (next < length_) next = firstGap(++giver) - bankClasses;
        at(gap) = at(next);
        next -= bankClasses;
      }
    }
  }

  /// Two entries, once the gaps are closed. Past the list's end they are slots that no other lane
  /// is likely to meet in a bank.
  __device__ unsigned word(int which, int stagedCount) const {
    const int spare = max(stagedCount - bankClasses, 0) & -bankClasses;  // in the halo, as a rule
    const auto entry = [&](int place) -> unsigned {
      return place < length_ ? at(place)
                             : min(spare + (place + threadIdx.x) % bankClasses, stagedCount - 1);
    };
    return entry(2 * which) | entry(2 * which + 1) << 16;
  }

 private:
  using Entry = std::uint16_t;
  struct Header {
    unsigned head, filledLow, filledHigh;
  };

  __device__ int filled(unsigned kind) const {
    return __byte_perm(static_cast<unsigned>(filled_), filled_ >> 32, kind) & 0xff;
  }
  /// Of a place in this lane's order.
  __device__ int classAt(int place) const { return (place + threadIdx.x - turn_) % bankClasses; }
  __device__ Entry& at(int place) const {
    return entries_[(place & -bankClasses) | classAt(place)];
  }
  __device__ int firstGap(int place) const { return filled(classAt(place)) * bankClasses + place; }

  Header* header_;
  Entry* entries_;
  int rounds_;
  unsigned turn_;
  int length_ = 0;
  std::uint64_t filled_ = 0;  // a byte for each class
};

}  // namespace comd::cuda
