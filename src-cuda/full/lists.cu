#include "full/lists.cuh"

#include "list_search.cuh"

namespace comd::cuda::full {
namespace {

template <bool OnChip>
__global__ void __launch_bounds__(mostSearchThreads, 1)
    searchTiles(TimeStamp stamp, const __grid_constant__ TileView tiles, SearchLayout layout,
                TripleArrays<double> position, ListView lists, int* longest) {
  awaitKernelBefore();
  bookTime(stamp);
  std::byte* memory = layout.memory<OnChip>();

  for (int tile = blockIdx.x; tile < tiles.count; tile += gridDim.x) {
    const TileAtoms atoms = tiles.atomsOf(tile);
    if (atoms.ownCount == 0) continue;
    __syncthreads();
    const TileSearch search(tiles, tile, atoms, position, layout, memory);
    __syncthreads();

    for (int own = threadIdx.x; own < atoms.ownCount; own += blockDim.x) {
      const int slot = atoms.ownSlots[own];
      const Int3 cell = tiles.grid.cellOf(position[atoms.loaded[slot]]);
      OrderedList list(memory + layout.listsAt, threadIdx.x, layout.listRoom);
      list.clear();
      search.searchAround<false>(slot, cell - tiles.loadedCells(tile).first, list);
      if (list.length() > lists.capacity) {
        atomicMax(longest, list.length());
        continue;
      }
      list.close();
      uint2* groups = lists.groups + atoms.firstOwn + own;
      for (int group = 0; group * groupEntries < max(list.length(), leastEntries); ++group) {
        groups[std::size_t{lists.stride} * group] = {list.word(2 * group, atoms.loadedCount),
                                                     list.word(2 * group + 1, atoms.loadedCount)};
      }
      lists.counts[atoms.firstOwn + own] = static_cast<std::uint16_t>(list.length());
    }
  }
}

int roundedToGroups(double entries) {
  const int groups =
      static_cast<int>(std::min<double>(entries, PairEngine::mostNeighbors) + groupEntries - 1) /
      groupEntries;
  return std::max(groups * groupEntries, leastEntries);
}

}  // namespace

bool NeighborLists::build(const TileView& tiles, const AtomView& atoms, double nearRadius) {
  if (view_.capacity == 0) view_.capacity = roundedToGroups(likelyLongestList(tiles));
  while (true) {
    view_.stride = (tiles.ownedAtoms + 15) / 16 * 16;
    view_.groups = groups_.reserve(std::size_t{view_.stride} * (view_.capacity / groupEntries));
    view_.counts = counts_.reserve(tiles.ownedAtoms);
    const int longest = search(tiles, atoms, nearRadius);
    if (longest <= view_.capacity) return true;
    if (longest > PairEngine::mostNeighbors) return false;
    view_.capacity = roundedToGroups(longest + 2);
  }
}

int NeighborLists::search(const TileView& tiles, const AtomView& atoms, double nearRadius) {
  SearchLayout(gpu_, tiles, nearRadius, view_.capacity)
      .launch(gpu_, searchTiles<true>, searchTiles<false>, spill_, tiles, atoms.position, view_,
              longest_.zeroed(1));
  return longest_.download(1)[0];
}

}  // namespace comd::cuda::full
