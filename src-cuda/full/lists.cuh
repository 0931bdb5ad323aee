// Full lists: one for each own atom, of all its neighbours, as 16-bit slots in its tile's
// scratchpad.
//
// They come in groups of four entries. Neighbouring threads read neighbouring groups, so a warp's
// loads coalesce:
//
//                thread 0   thread 1   thread 2   ...
//   group 0      j j j j    j j j j    j j j j
//   group 1      j j j j    j j j j    j j j j
//   group 2      j j        j j j j    j
#pragma once

#include "backend/buffer.hpp"
#include "backend/pair_engine.hpp"
#include "kernel.cuh"

namespace comd::cuda::full {

/// Entries come in groups of four, as one 8-byte load.
inline constexpr int groupEntries = 4;
/// Up to four lanes each load a first group before they know how long the list is.
inline constexpr int leastEntries = 4 * groupEntries;

/// Atoms are numbered tile by tile. Group g of atom k is at groups[g·stride + k]; what a last group
/// has to spare holds valid slots.
struct ListView {
  uint2* groups;
  std::uint16_t* counts;
  unsigned stride;
  int capacity;  // entries
};

class NeighborLists {
 public:
  NeighborLists(Device& memory, Gpu& gpu)
      : gpu_(gpu), groups_(memory), counts_(memory), longest_(memory), spill_(memory) {}

  /// Returns false if an atom has too many neighbours. Those beyond `nearRadius` come last.
  bool build(const TileView& tiles, const AtomView& atoms, double nearRadius);
  const ListView& view() const { return view_; }

 private:
  /// Returns the length of the longest list, which may exceed the capacity.
  int search(const TileView& tiles, const AtomView& atoms, double nearRadius);

  Gpu& gpu_;
  ListView view_{};
  Buffer<uint2> groups_;
  Buffer<std::uint16_t> counts_;
  Buffer<int> longest_;
  Buffer<std::byte> spill_;
};

}  // namespace comd::cuda::full
