// Full neighbour lists on the GPU: one for each own atom, of 16-bit slots in its tile's stage.
//
// The passes are bound by shared memory, which serves 16-byte loads to eight lanes at a time, and
// at full speed only if their slots all differ modulo 8. So entry e of lane l's list is, as far as
// the list allows, a slot ≡ l + e (mod 8). The sums are exact, so the order is ours to choose.
#pragma once

#include "backend/buffer.hpp"
#include "backend/pair_engine.hpp"
#include "gpu.cuh"

namespace comd::cuda {

inline constexpr int bankClasses = 8;
/// Entries come in groups of four, as one 8-byte load.
inline constexpr int groupEntries = 4;
/// Up to four lanes each load a first group before they know how long the list is.
inline constexpr int leastEntries = 4 * groupEntries;

/// Where a site of one or two 16-byte pieces starts in a stage, in pieces. Eight first pieces are
/// followed by their eight second ones. Lists hold these places, which saves the passes the sum.
__host__ __device__ inline unsigned placeOf(unsigned slot, int pieces) {
  return slot + (pieces - 1) * (slot / bankClasses * bankClasses);
}

/// Atoms are numbered tile by tile. Group g of atom k is at groups[g·stride + k]; what a last group
/// has to spare holds valid places.
struct ListView {
  uint2* groups;
  std::uint16_t* counts;
  unsigned stride;
  int capacity;  // entries
  int pieces;    // of a site
};

class NeighborLists {
 public:
  NeighborLists(Device& memory, Gpu& gpu, int pieces)
      : gpu_(gpu),
        view_{.pieces = pieces},
        groups_(memory),
        counts_(memory),
        longest_(memory),
        spill_(memory) {}

  /// Returns false if an atom has too many neighbours.
  bool build(const TileView& tiles, const AtomView& atoms);
  const ListView& view() const { return view_; }

 private:
  /// Returns the length of the longest list, which may exceed the capacity.
  int search(const TileView& tiles, const AtomView& atoms);

  Gpu& gpu_;
  ListView view_;
  Buffer<uint2> groups_;
  Buffer<std::uint16_t> counts_;
  Buffer<int> longest_;
  Buffer<std::byte> spill_;
};

}  // namespace comd::cuda
