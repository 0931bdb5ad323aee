#include "full/lists.cuh"

#include "list_search.cuh"

namespace comd::cuda::full {
namespace {

/// `spill` takes the place of shared memory that is too small.
template <bool OnChip>
__global__ void __launch_bounds__(mostSearchThreads, 1)
    searchTiles(TimeStamp stamp, const __grid_constant__ TileView tiles, Columns<double> position,
                ListView lists, SearchLayout layout, std::byte* spill, int* longest) {
  stamp.begin();
  extern __shared__ float4 shared[];
  std::byte* memory =
      OnChip ? reinterpret_cast<std::byte*>(shared) : spill + blockIdx.x * layout.bytes();

  for (int tile = blockIdx.x; tile < tiles.count; tile += gridDim.x) {
    const TileAtoms atoms = tiles.atomsOf(tile);
    if (atoms.ownCount == 0) continue;
    __syncthreads();
    const TileSearch search(tiles, tile, atoms, position, layout, memory);
    __syncthreads();

    for (int own = threadIdx.x; own < atoms.ownCount; own += blockDim.x) {
      const int slot = atoms.ownSlots[own];
      const Int3 cell = tiles.grid.cellOf(position[atoms.staged[slot]]);
      OrderedList list(memory + layout.listsAt, threadIdx.x, layout.rounds, threadIdx.x);
      search.searchAround<false>(slot, cell - tiles.stagedCells(tile).first, list);
      if (list.length() > lists.capacity) {
        atomicMax(longest, list.length());
        continue;
      }
      list.closeGaps();
      uint2* groups = lists.groups + atoms.firstOwn + own;
      for (int group = 0; group * groupEntries < max(list.length(), leastEntries); ++group) {
        groups[std::size_t{lists.stride} * group] = {list.word(2 * group, atoms.stagedCount),
                                                     list.word(2 * group + 1, atoms.stagedCount)};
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

bool NeighborLists::build(const TileView& tiles, const AtomView& atoms) {
  if (tiles.ownedAtoms == 0) return true;
  if (view_.capacity == 0) view_.capacity = roundedToGroups(likelyLongestList(tiles));
  while (true) {
    view_.stride = (tiles.ownedAtoms + 15) / 16 * 16;
    view_.groups = groups_.reserve(std::size_t{view_.stride} * (view_.capacity / groupEntries));
    view_.counts = counts_.reserve(tiles.ownedAtoms);
    const int longest = search(tiles, atoms);
    if (longest <= view_.capacity) return true;
    if (longest > PairEngine::mostNeighbors) return false;
    view_.capacity = roundedToGroups(longest + 2);
  }
}

int NeighborLists::search(const TileView& tiles, const AtomView& atoms) {
  const SearchLayout layout(tiles, view_.capacity, gpu_.sharedBytes());
  int* longest = longest_.zeroed(1);
  if (layout.bytes() <= gpu_.sharedBytes()) {
    gpu_.launch(searchTiles<true>, tiles.count, layout.threads, layout.bytes(), tiles,
                atoms.position, view_, layout, static_cast<std::byte*>(nullptr), longest);
  } else {
    const int blocks = std::min(tiles.count, 4 * gpu_.processors());
    gpu_.launch(searchTiles<false>, blocks, layout.threads, 0, tiles, atoms.position, view_, layout,
                spill_.reserve(blocks * layout.bytes()), longest);
  }
  return longest_.download(1)[0];
}

}  // namespace comd::cuda::full
