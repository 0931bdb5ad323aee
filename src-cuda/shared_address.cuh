// The inner loops are bound by their count of instructions as much as by memory. With pointers, the
// compiler adds the start of shared memory to each address, and works out again for every pair
// whatever it has no register for.
#pragma once

#include "kernel.cuh"

namespace comd::cuda {

/// The same value, hidden from the compiler, which must then keep it in a register.
__device__ inline unsigned kept(unsigned value) {
  asm volatile("" : "+r"(value));
  return value;
}

__device__ inline unsigned sharedAddress(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}
template <class T>
__device__ T& sharedAt(unsigned address) {
  return *static_cast<T*>(__cvta_shared_to_generic(address));
}

/// The slot in one half of a word. One instruction takes it out and turns it into an address.
struct Slot {
  unsigned word;
  int half = 0;

  __device__ unsigned address(unsigned bytesEach, unsigned start) const {
    return __dp2a_lo(word, bytesEach << 8 * half, start);
  }
  __device__ unsigned number() const { return address(1, 0); }
};

}  // namespace comd::cuda
