// One atom's list while it is being built. The sums are exact, so the order is ours to choose.
//
//   | the near shell | the far shell: most of the skin |
//
// A far pair seldom comes within the cutoff, and so adds nothing. A warp can only leave out the
// work on a pair if all its lanes can, which is why these pairs are kept together.
//
// The passes are bound by shared memory, which serves 16-byte loads to eight lanes at a time, and
// at full speed only if their slots all differ modulo 8. So entry e of lane l's list is, as far as
// its shell allows, a slot ≡ l + e (mod 8).
#pragma once

#include "shared_address.cuh"

namespace comd::cuda {

inline constexpr int bankClasses = 8;

/// The rounds that a list has room for: up to `near` in its near shell, and from there up to `all`
/// in the far one. What one shell cannot hold goes to the other.
struct ListRoom {
  int near, all;

  /// With a round to spare for each shell, since the classes differ in size. The near one gets
  /// both.
  ListRoom(int longest, double farShare) {
    const int rounds = (longest + bankClasses - 1) / bankClasses;
    const auto far = static_cast<int>(std::ceil(farShare * rounds));
    all = rounds + (far > 0 ? 2 : 1);
    near = all - far;
  }
};

/// Entry 8·r + c is the slot of class c in round r. A slot's class is its number modulo 8.
class OrderedList {
  using Entry = std::uint16_t;
  static constexpr unsigned eachByte = 0x01010101;
  struct Header {
    unsigned head;
    std::uint8_t nextRound[2 * bankClasses];  // by class in the near shell, and then in the far
  };

 public:
  /// An odd number of words, so that the threads' lists start in different banks.
  __host__ __device__ static int bytesFor(const ListRoom& room) {
    return sizeof(Header) + room.all * bankClasses * sizeof(Entry);
  }

  __device__ OrderedList(std::byte* lists, int which, const ListRoom& room)
      : header_(reinterpret_cast<Header*>(lists + which * bytesFor(room))), room_(room) {
    room_.near = kept(room.near);
    room_.all = kept(room.all);
  }

  /// Before anything is added.
  __device__ void clear() {
    length_ = 0;
    for (int k = 0; k < 4; ++k)
      reinterpret_cast<unsigned*>(header_->nextRound)[k] = k < 2 ? 0 : eachByte * room_.near;
  }

  /// Of all that was added, even if there was no room for it.
  __device__ int length() const { return length_; }

  /// Adds `last` − b for each bit b that is set. It is near if that bit is set in `nearBits` too.
  __device__ void add(int last, unsigned bits, unsigned nearBits) {
    length_ += __popc(bits);
    unsigned left = 0;  // for which their class had no room
    while (bits != 0) {
      const unsigned bit = takeHighest(bits), slot = last - bit;
      if (!put(slot, slot % bankClasses, (nearBits & 1U << bit) == 0)) left |= 1U << bit;
    }
    while (__builtin_expect(left != 0, 0)) {
      const unsigned bit = takeHighest(left), slot = last - bit;
      const bool far = (nearBits & 1U << bit) == 0;
#pragma unroll 1
      for (unsigned k = 1; k < 2 * bankClasses; ++k) {
        if (put(slot, (slot + k) % bankClasses, far != (k >= bankClasses))) break;
      }
    }
  }

  /// To the thread whose lane will walk the list.
  __device__ void handOver(unsigned ownSlot) const { header_->head = ownSlot | length_ << 16; }
  /// Returns the own atom's slot, with the list's length in the high half.
  __device__ unsigned takeOver() {
    length_ = header_->head >> 16;
    return header_->head;
  }

  /// Puts the list in the order of this thread's lane.
  __device__ void close() {
    const auto* rounds = reinterpret_cast<const unsigned*>(header_->nextRound);
    nearLength_ = __dp4a(rounds[0], eachByte, __dp4a(rounds[1], eachByte, 0U));
    closeGaps(header_->nextRound, nearLength_, threadIdx.x);
    if (length_ > nearLength_)
      closeGaps(header_->nextRound + bankClasses, length_ + farOffset(), threadIdx.x + nearLength_);
  }

  /// Two entries of a closed list. Past its end they are slots that no other lane is likely to meet
  /// in a bank.
  __device__ unsigned word(int which, int loadedCount) const {
    const int spare = max(loadedCount - bankClasses, 0) & -bankClasses;  // in the halo, as a rule
    const auto entry = [&](int place) -> unsigned {
      const unsigned kind = (place + threadIdx.x) % bankClasses;
      unsigned slot = min(spare + kind, loadedCount - 1);
      if (place < length_) slot = at(place < nearLength_ ? place : place + farOffset(), kind);
      return slot;
    };
    return entry(2 * which) | entry(2 * which + 1) << 16;
  }

 private:
  __device__ static unsigned takeHighest(unsigned& bits) {
    unsigned bit = 0;
    asm("bfind.u32 %0, %1;" : "=r"(bit) : "r"(bits));
    bits ^= 1U << bit;
    return bit;
  }
  /// In the round of a place.
  __device__ Entry& at(int place, unsigned kind) const {
    return reinterpret_cast<Entry*>(header_ + 1)[(place & -bankClasses) + kind];
  }
  __device__ int farOffset() const { return room_.near * bankClasses - nearLength_; }

  /// Returns false if that class of the shell is full.
  __device__ bool put(unsigned slot, unsigned kind, bool far) {
    std::uint8_t& next = header_->nextRound[kind + (far ? bankClasses : 0)];
    const int round = next;
    if (round == (far ? room_.all : room_.near)) return false;
    at(round * bankClasses, kind) = static_cast<Entry>(slot);
    next = round + 1;
    return true;
  }

  /// Moves the entries past a shell's `end` into the gaps that its smaller classes leave before
  /// that. The first place of each round wants the class `turn`.
  __device__ void closeGaps(const std::uint8_t* nextRound, int end, unsigned turn) {
    const auto kindOf = [&](int place) { return (place + turn) % bankClasses; };
    const auto firstGap = [&](int place) { return nextRound[kindOf(place)] * bankClasses + place; };
    int giver = -1;
    int next = 0;  // the giver's last entry
#pragma unroll 1
    for (int taker = 0; taker < bankClasses; ++taker) {
#pragma unroll 1
      for (int gap = firstGap(taker); gap < end; gap += bankClasses) {
        while (next < end) next = firstGap(++giver) - bankClasses;
        at(gap, kindOf(taker)) = at(next, kindOf(giver));
        next -= bankClasses;
      }
    }
  }

  Header* header_;
  ListRoom room_;
  int length_ = 0, nearLength_ = 0;
};

}  // namespace comd::cuda
