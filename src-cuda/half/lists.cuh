// Half lists: one for each own atom, of 16-bit slots in its tile's scratchpad. An own atom
// lists its neighbours in the halo, and those among the own atoms of later slots.
//
// So a list may have any length, from none to all of an atom's neighbours. A warp walks 32 lists at
// once, and would idle on the short ones. They are therefore sorted by length, and cut into chunks
// of 32. A chunk has a head for each lane, and rows with two entries for each:
//
//             lane 0    lane 1    lane 2   ...   lane 31
//   head      i: 6      i: 6      i: 5           i: 4       the own atom's slot: its list's length
//   row 0     j j       j j       j j            j j
//   row 1     j j       j j       j j            j j
//   row 2     j j       j j       j -            - -        - is some slot, and is not counted
//
// The rows of a tile's chunks follow each other, so that its warps can share them out evenly.
#pragma once

#include "backend/buffer.hpp"
#include "backend/pair_engine.hpp"
#include "kernel.cuh"

namespace comd::cuda::half {

/// All that a pass needs to know of a tile. One without own atoms loads nothing.
struct alignas(16) ListedTile {
  const std::uint32_t* loaded;  // as in TileAtoms
  int loadedCount;
  std::uint32_t firstChunk, firstRow, rows;
  /// The rank's atoms before this one lie lower along z than any that this or a later tile loads.
  std::uint32_t atomsBelow;
  std::array<std::uint16_t, 2> endLengths;  // of the lists of the first and last own atom
};

/// A row's words are stored with their halves swapped. A pass loads them a row ahead, and swaps
/// them back when it needs them. The compiler would move a plain copy up to the load, and wait
/// there.
__device__ inline unsigned swapHalves(unsigned word) { return __byte_perm(word, 0, 0x1032); }

/// Heads and rows hold a word for each lane. Its low half is a head's slot or, once swapped back, a
/// row's first entry. A pass may read one of each past a tile's last.
struct ListView {
  ListedTile* tiles;
  std::uint32_t *heads, *rows;
  /// By row, for a warp that starts there: its chunk in the tile, and in the high half its place in
  /// that chunk.
  std::uint32_t* rowPlaces;
  const unsigned* rowsInAll;  // of all tiles; it may wrap
};

/// What lists take, or have room for.
struct ListSizes {
  int longest;       // entries
  int rowsPerChunk;  // on average, in the tile that has the most
  unsigned chunks;
  unsigned mostPairs;  // of one atom in one tile, in its own list and in others
  unsigned rowsInAll;
};

class NeighborLists {
 public:
  NeighborLists(Device& memory, Gpu& gpu)
      : gpu_(gpu),
        tiles_(memory),
        heads_(memory),
        rows_(memory),
        rowPlaces_(memory),
        needed_(memory),
        spill_(memory) {}

  /// Returns false if an atom has too many neighbours. Those beyond `nearRadius` come last.
  bool build(const TileView& tiles, const AtomView& atoms, double nearRadius);
  ListView view() const {
    return {tiles_.data(), heads_.data(), rows_.data(), rowPlaces_.data(),
            &needed_.data()->rowsInAll};
  }
  unsigned mostPairs() const { return room_.mostPairs; }

 private:
  /// The lists are of no use if what it returns exceeds their room.
  ListSizes search(const TileView& tiles, const AtomView& atoms, double nearRadius);

  Gpu& gpu_;
  ListSizes room_{};
  Buffer<ListedTile> tiles_;
  Buffer<std::uint32_t> heads_, rows_, rowPlaces_;
  Buffer<ListSizes> needed_;
  Buffer<std::byte> spill_;
};

}  // namespace comd::cuda::half
