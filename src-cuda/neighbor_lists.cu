#include "neighbor_lists.cuh"

namespace comd::cuda {
namespace {

constexpr int mostThreads = 1024;

/// A block's working memory: the tile's sites, its cells' first slots, and a list for each thread.
struct SearchLayout {
  int rounds;     // of eight entries, in a thread's list
  int listBytes;  // an odd number of words, so that the threads' lists start in different banks
  std::size_t firstSlotsAt, listsAt, bytes;
  std::byte* spill = nullptr;  // takes the place of shared memory that is too small

  SearchLayout(const TileView& tiles, int capacity, int threads)
      : rounds(std::min(255, (capacity + bankClasses - 1) / bankClasses + 1)),
        listBytes(rounds * bankClasses * sizeof(std::uint16_t) + 4),
        firstSlotsAt((tiles.mostStaged + 4) * sizeof(float4)),
        listsAt(firstSlotsAt + (tiles.mostCells / 8 + 1) * 16),
        bytes(listsAt + std::size_t(threads) * listBytes) {}
};

/// One thread's list while it is being ordered. Entry 8·r + c is the r-th slot of class c.
class OrderedList {
 public:
  __device__ OrderedList(std::byte* memory, int rounds)
      : entries_(reinterpret_cast<Entry*>(memory)), rounds_(rounds) {}

  __device__ int count() const { return count_; }

  /// Adds `last` − b for each bit b that is set.
  __device__ void add(int last, unsigned bits) {
    count_ += __popc(bits);
    if (count_ > rounds_ * bankClasses) return;
    while (bits != 0) {
      const int bit = 31 - __clz(bits);
      bits ^= 1U << bit;
      unsigned kind = (last - threadIdx.x - bit) % bankClasses;
      int round = filled(kind);
      while (__builtin_expect(round == rounds_, 0)) round = filled(kind = (kind + 1) % bankClasses);
      entries_[round * bankClasses + kind] = static_cast<std::uint16_t>(last - bit);
      filled_ += 1ULL << (8 * kind);
    }
  }

  /// Moves the entries past the end into the gaps that the smaller classes leave before it.
  __device__ void closeGaps() {
    int giver = -1;
    int next = 0;  // the giver's last entry
    for (int kind = 0; kind < bankClasses; ++kind) {
      for (int gap = filled(kind) * bankClasses + kind; gap < count_; gap += bankClasses) {
        while (next < count_) {
          ++giver;
          next = (filled(giver) - 1) * bankClasses + giver;
        }
        entries_[gap] = entries_[next];
        next -= bankClasses;
      }
    }
  }

  __device__ void write(uint2* groups, std::size_t stride, int stagedCount, int pieces) {
    for (int spare = count_; spare < leastEntries || spare % groupEntries != 0; ++spare) {
      entries_[spare] = lesser<int>((threadIdx.x + spare) % bankClasses, stagedCount - 1);
    }
    const auto places = [&](int word) {  // placeOf, for two entries at once
      const std::uint32_t slots = reinterpret_cast<const std::uint32_t*>(entries_)[word];
      return slots + (pieces - 1) * (slots & 0xfff8fff8);
    };
    for (int group = 0; group * groupEntries < max(count_, leastEntries); ++group) {
      groups[group * stride] = {places(2 * group), places(2 * group + 1)};
    }
  }

 private:
  using Entry = std::uint16_t __attribute__((may_alias));

  __device__ int filled(unsigned kind) const {
    return __byte_perm(static_cast<unsigned>(filled_), filled_ >> 32, kind) & 0xff;
  }

  Entry* entries_;
  int rounds_;
  int count_ = 0;
  unsigned long long filled_ = 0;  // a byte for each class
};

/// Lists the slots from `first` up to `end` that lie within the radius of `centre`.
__device__ void searchRun(const float4* sites, int first, int end, const float4& centre, int self,
                          float radiusSquared, OrderedList& list) {
#pragma unroll 1
  while (first < end) {
    const int stop = min(first + 32, end);
    unsigned found = 0;  // the sign of r² − R² of each slot is shifted in
#pragma unroll 1
    for (; first < stop; first += 4) {
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const float4 site = sites[first + k];
        const float dx = site.x - centre.x, dy = site.y - centre.y, dz = site.z - centre.z;
        const float excess = fmaf(dz, dz, fmaf(dy, dy, fmaf(dx, dx, -radiusSquared)));
        found = __funnelshift_l(__float_as_uint(excess), found, 1);
      }
    }
    const int last = stop - 1;
    list.add(last, (found >> (first - stop)) & ~__funnelshift_lc(0, 1, last - self));
  }
}

template <bool OnChip>
__global__ void __launch_bounds__(mostThreads)
    searchTiles(TimeStamp stamp, const __grid_constant__ TileView tiles, Columns<double> position,
                ListView lists, SearchLayout layout, int* longest) {
  stamp.begin();
  extern __shared__ float4 shared[];
  std::byte* memory =
      OnChip ? reinterpret_cast<std::byte*>(shared) : layout.spill + blockIdx.x * layout.bytes;
  auto* sites = reinterpret_cast<float4*>(memory);
  auto* firstSlots = reinterpret_cast<std::uint16_t*>(memory + layout.firstSlotsAt);
  constexpr int layers = CellGrid::layers;

  for (int tile = blockIdx.x; tile < tiles.count; tile += gridDim.x) {
    const TileAtoms atoms = tiles.atomsOf(tile);
    if (atoms.ownCount == 0) continue;
    const CellBlock cells = tiles.stagedCells(tile);
    const Vec3 origin = tiles.origin(tile);
    __syncthreads();
    for (int slot = threadIdx.x; slot < atoms.stagedCount + 4; slot += blockDim.x) {
      const Triple<float> local =
          toFloat(position[atoms.staged[lesser(slot, atoms.stagedCount - 1)]] - origin);
      sites[slot] = {local.x, local.y, local.z, 0};
    }
    for (unsigned cell = threadIdx.x; cell <= cells.count(); cell += blockDim.x) {
      firstSlots[cell] = tiles.firstSlot(tile, cell);
    }
    __syncthreads();

    for (int own = threadIdx.x; own < atoms.ownCount; own += blockDim.x) {
      const int slot = atoms.ownSlots[own];
      const float4 centre = sites[slot];
      const std::uint16_t* cell =
          firstSlots + cells.index(tiles.grid.cellOf(position[atoms.staged[slot]]));
      OrderedList list(memory + layout.listsAt + threadIdx.x * layout.listBytes, layout.rounds);
#pragma unroll 1
      for (int dz = -layers; dz <= layers; ++dz) {
#pragma unroll 1
        for (int dy = -layers; dy <= layers; ++dy) {
          const std::uint16_t* row = cell + cells.size.x * (dy + cells.size.y * dz);
          searchRun(sites, row[-layers], row[layers + 1], centre, slot,
                    tiles.searchRadius * tiles.searchRadius, list);
        }
      }
      if (list.count() > lists.capacity) {
        atomicMax(longest, list.count());
        continue;
      }
      list.closeGaps();
      list.write(lists.groups + atoms.firstOwn + own, lists.stride, atoms.stagedCount,
                 lists.pieces);
      lists.counts[atoms.firstOwn + own] = static_cast<std::uint16_t>(list.count());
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
  // Counts in a dense liquid scatter by much less than the root of their mean.
  if (view_.capacity == 0)
    view_.capacity =
        roundedToGroups(tiles.typicalNeighbors + 1.3 * std::sqrt(tiles.typicalNeighbors));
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
  // As many threads as shared memory has lists for, shared evenly among a tile's atoms.
  const auto fits = [&](int threads) {
    return SearchLayout(tiles, view_.capacity, threads).bytes <= gpu_.sharedBytes();
  };
  const int wanted =
      static_cast<int>(1.1 * static_cast<double>(tiles.ownedAtoms) / tiles.count) + 1;
  int threads = 0;
  for (int rounds = 1; threads != 128; ++rounds) {
    threads = std::max(128, (wanted / rounds + 31) / 32 * 32);
    if (threads <= mostThreads && fits(threads)) break;
  }
  SearchLayout layout(tiles, view_.capacity, threads);
  int* longest = longest_.zeroed(1);
  if (fits(threads)) {
    gpu_.launch(searchTiles<true>, tiles.count, threads, layout.bytes, tiles, atoms.position, view_,
                layout, longest);
  } else {
    const int blocks = std::min(tiles.count, 4 * gpu_.processors());
    layout.spill = spill_.reserve(blocks * layout.bytes);
    gpu_.launch(searchTiles<false>, blocks, threads, 0, tiles, atoms.position, view_, layout,
                longest);
  }
  return longest_.download(1)[0];
}

}  // namespace comd::cuda
