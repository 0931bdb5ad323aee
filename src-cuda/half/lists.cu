// Builds the half lists. A block takes a tile, and its own atoms in batches of one for each thread:
//
//   each thread searches the cells around its atom                       list_search.cuh
//   the block sorts these lists by length                                sortByLength
//   each warp writes 32 of them out, as a chunk                          writeChunk
#include "half/lists.cuh"

#include "list_search.cuh"

namespace comd::cuda::half {
namespace {

/// A block's memory beside that of the search.
struct Scratch {
  ListedTile tile;
  unsigned long long written;  // the tile's chunks so far in the high half, their rows in the low
  std::uint16_t order[mostSearchThreads];
  int listsOf[];  // so many rows

  static std::size_t bytesFor(int longest) { return sizeof(Scratch) + (longest / 8 + 2) * 16; }
};

/// A counting sort of the threads' lists, the longest first. Returns the list that falls to this
/// one.
__device__ int sortByLength(int rows, int mostRows, Scratch& scratch) {
  int place = atomicAdd(scratch.listsOf + rows, 1);
  __syncthreads();
  for (int more = rows + 1; more <= mostRows; ++more) place += scratch.listsOf[more];
  scratch.order[place] = threadIdx.x;
  __syncthreads();
  for (int k = threadIdx.x; k <= mostRows; k += blockDim.x) scratch.listsOf[k] = 0;
  return scratch.order[threadIdx.x];
}

/// Also counts each atom's pairs, in the search's spare words.
__device__ void writeChunk(OrderedList list, const TileSearch& search, const ListView& lists,
                           int roomForRows, Scratch& scratch) {
  const int lane = threadIdx.x % warpLanes;
  const unsigned head = list.takeOver();
  const int rows = __shfl_sync(~0U, (list.length() + 1) / 2, 0);
  if (rows == 0) return;
  const auto before =
      __shfl_sync(~0U, lane == 0 ? atomicAdd(&scratch.written, 1ULL << 32 | rows) : 0, 0);
  const auto chunk = static_cast<std::uint16_t>(before >> 32);
  const auto rowsBefore = static_cast<int>(before);
  if (rowsBefore + rows > roomForRows) return;

  const ListedTile tile = scratch.tile;
  lists.heads[std::size_t{tile.firstChunk + chunk} * warpLanes + lane] = head;
  const std::size_t first = tile.firstRow + rowsBefore;
  for (int row = lane; row < rows; row += warpLanes)
    lists.rowPlaces[first + row] = chunk | row << 16;
  list.close();
  atomicAdd(&search.spareWord(head & 0xffff), list.length());
  std::uint32_t* words = lists.rows + first * warpLanes + lane;
#pragma unroll 2
  for (int row = 0; row < rows; ++row) {
    const unsigned word = list.word(row, tile.loadedCount);
    words[row * warpLanes] = swapHalves(word);
    atomicAdd(&search.spareWord(word & 0xffff), 2 * row < list.length());
    atomicAdd(&search.spareWord(word >> 16), 2 * row + 1 < list.length());
  }
}

template <bool OnChip>
__global__ void __launch_bounds__(mostSearchThreads, 1)
    searchTiles(TimeStamp stamp, const __grid_constant__ TileView tiles, SearchLayout layout,
                TripleArrays<double> position, ListView lists, ListSizes room, ListSizes* needed) {
  awaitKernelBefore();
  bookTime(stamp);
  std::byte* memory = layout.memory<OnChip>();
  Scratch& scratch = *reinterpret_cast<Scratch*>(memory);
  ListedTile& listed = scratch.tile;
  const int mostRows = (room.longest + 1) / 2;
  for (int k = threadIdx.x; k <= mostRows; k += blockDim.x) scratch.listsOf[k] = 0;

  for (int tile = blockIdx.x; tile < tiles.count; tile += gridDim.x) {
    const TileAtoms atoms = tiles.atomsOf(tile);
    const CellBlock cells = tiles.loadedCells(tile);
    const int chunks = (atoms.ownCount + warpLanes - 1) / warpLanes;
    if (threadIdx.x == 0) {
      const unsigned firstChunk = atomicAdd(&needed->chunks, chunks);
      const std::uint32_t lowestCell = tiles.grid.all().index({0, 0, tiles.tiles[tile].first.z});
      listed = {.loaded = atoms.loaded,
                .loadedCount = chunks > 0 ? atoms.loadedCount : 0,
                .firstChunk = firstChunk,
                .firstRow = firstChunk * room.rowsPerChunk,
                .atomsBelow = tiles.ownedStarts[lowestCell]};
      scratch.written = 0;
      if (chunks == 0) lists.tiles[tile] = listed;
    }
    if (chunks == 0) continue;
    const TileSearch search(tiles, tile, atoms, position, layout, memory);
    __syncthreads();
    const int roomForRows =
        listed.firstChunk + chunks <= room.chunks ? chunks * room.rowsPerChunk : 0;

    // Batches of equal size, since the lists of a small one would differ too much in length.
    const int batches = (atoms.ownCount + blockDim.x - 1) / blockDim.x;
    const int batch = (chunks + batches - 1) / batches * warpLanes;
    for (int first = 0; first < atoms.ownCount; first += batch) {
      const int own = first + threadIdx.x;
      const bool searches = threadIdx.x < batch && own < atoms.ownCount;
      const int slot = searches ? atoms.ownSlots[own] : 0;
      OrderedList list(memory + layout.listsAt, threadIdx.x, layout.listRoom);
      list.clear();
      if (searches) {
        const Int3 cell = tiles.grid.cellOf(position[atoms.loaded[slot]]);
        search.searchAround<true>(slot, cell - cells.first, list);
        if (own == 0) listed.endLengths[0] = list.length();
        if (own == atoms.ownCount - 1) listed.endLengths[1] = list.length();
      }
      if (list.length() > room.longest) {
        atomicMax(&needed->longest, list.length());
        list.clear();
      }
      list.handOver(slot);
      const int mine = sortByLength((list.length() + 1) / 2, mostRows, scratch);
      writeChunk({memory + layout.listsAt, mine, layout.listRoom}, search, lists, roomForRows,
                 scratch);
      __syncthreads();
    }
    for (int slot = threadIdx.x; slot < atoms.loadedCount; slot += blockDim.x) {
      if (search.spareWord(slot) > room.mostPairs)
        atomicMax(&needed->mostPairs, search.spareWord(slot));
    }
    if (threadIdx.x == 0) {
      listed.rows = static_cast<std::uint32_t>(scratch.written);
      lists.tiles[tile] = listed;
      atomicAdd(&needed->rowsInAll, listed.rows);
      if (listed.rows > chunks * room.rowsPerChunk)
        atomicMax(&needed->rowsPerChunk, (listed.rows + chunks - 1) / chunks);
    }
    __syncthreads();
  }
}

}  // namespace

bool NeighborLists::build(const TileView& tiles, const AtomView& atoms, double nearRadius) {
  if (room_.longest == 0) {
    room_.longest = likelyLongestList(tiles);
    room_.rowsPerChunk = room_.longest / 4 + 1;
  }
  const auto fewestChunks = static_cast<unsigned>(tiles.ownedAtoms / warpLanes + 1);
  room_.chunks =
      std::max(room_.chunks, fewestChunks + std::min<unsigned>(tiles.count, fewestChunks));
  tiles_.reserve(tiles.count);
  needed_.reserve(1);
  while (true) {
    const std::size_t rows = std::size_t{room_.chunks} * room_.rowsPerChunk;
    heads_.reserveZeroed((std::size_t{room_.chunks} + 1) * warpLanes);
    rows_.reserveZeroed((rows + 1) * warpLanes);
    rowPlaces_.reserve(rows);
    const ListSizes needed = search(tiles, atoms, nearRadius);
    if (needed.longest > PairEngine::mostNeighbors) return false;
    room_.mostPairs = std::max(room_.mostPairs, needed.mostPairs);
    if (needed.longest <= room_.longest && needed.rowsPerChunk <= room_.rowsPerChunk &&
        needed.chunks <= room_.chunks)
      return true;
    room_.longest = std::clamp(needed.longest + 2, room_.longest, PairEngine::mostNeighbors);
    room_.rowsPerChunk = std::max(room_.rowsPerChunk, needed.rowsPerChunk * 17 / 16 + 1);
    room_.chunks = std::max(room_.chunks, needed.chunks + needed.chunks / 64);
  }
}

ListSizes NeighborLists::search(const TileView& tiles, const AtomView& atoms, double nearRadius) {
  SearchLayout(gpu_, tiles, nearRadius, room_.longest, Scratch::bytesFor(room_.longest))
      .launch(gpu_, searchTiles<true>, searchTiles<false>, spill_, tiles, atoms.position, view(),
              room_, needed_.zeroed(1));
  return needed_.download(1)[0];
}

}  // namespace comd::cuda::half
