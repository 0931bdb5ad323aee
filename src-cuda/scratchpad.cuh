// A tile's sites, by slot, in 16-byte pieces:
//
//   | x y | x y | ...  | z tag | z tag | ...     in double
//   | x y z tag | x y z tag | ...                in float
#pragma once

#include "physics/pair.hpp"
#include "shared_address.cuh"

namespace comd::cuda {

/// A scratchpad's slots, rounded up so that all its parts start in the first bank.
inline int scratchpadSlots(int sites) { return (sites + warpLanes - 1) / warpLanes * warpLanes; }

/// Unless it is `OnChip`, its memory is global.
template <class Pass, bool OnChip = true>
class Scratchpad {
  using Real = typename Pass::Real;
  using Piece = std::conditional_t<isDouble<Real>, double2, float4>;

 public:
  static constexpr int slotBytes = sizeof(Site<Real>);

  __device__ Scratchpad(std::byte* memory, unsigned slots)
      : memory_(memory),
        fronts_(kept(OnChip ? sharedAddress(memory) : 0)),
        backs_(kept(fronts_ + sizeof(Piece) * slots + (Pass::readsTags ? 0 : threadIdx.x & 8))) {}

  __device__ void put(Slot slot, const Site<Real>& site) const {
    if constexpr (isDouble<Real>) {
      at<Piece>(slot, fronts_) = {site.x, site.y};
      at<Piece>(slot, backs_ & ~8) = {site.z, Pass::readsTags ? site.tag : site.z};
    } else {
      at<Piece>(slot, fronts_) = {site.x, site.y, site.z, site.tag};
    }
  }

  __device__ Site<Real> get(Slot slot) const {
    const Piece front = at<Piece>(slot, fronts_);
    if constexpr (!isDouble<Real>) {
      return {front.x, front.y, front.z, front.w};
    } else if constexpr (Pass::readsTags) {
      const Piece back = at<Piece>(slot, backs_);
      return {front.x, front.y, back.x, back.y};
    } else {
      // z is there twice: 8-byte loads serve sixteen lanes at a time, and eight take each copy.
      return {front.x, front.y, at<double>(slot, backs_), 0};
    }
  }

 private:
  template <class T>
  __device__ T& at(Slot slot, unsigned start) const {
    const unsigned address = slot.address(sizeof(Piece), start);
    return OnChip ? sharedAt<T>(address) : *reinterpret_cast<T*>(memory_ + address);
  }

  std::byte* memory_;
  unsigned fronts_, backs_;
};

}  // namespace comd::cuda
