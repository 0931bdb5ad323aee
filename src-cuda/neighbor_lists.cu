#include "neighbor_lists.cuh"

namespace comd::cuda {
namespace {

constexpr int mostThreads = 1024;

/// A block's working memory: the tile's sites, its cells' first slots, and a list for each thread.
struct SearchLayout {
  int rounds;  // of eight entries, in a thread's list
  std::size_t firstSlotsAt, listsAt, bytes;
  std::byte* spill;  // takes the place of shared memory that is too small

  SearchLayout(const TileView& tiles, int capacity, int threads)
      : rounds(std::min(255, (capacity + bankClasses - 1) / bankClasses + 1)),
        firstSlotsAt((tiles.mostStaged + 4) * sizeof(float4)),
        listsAt(firstSlotsAt + (tiles.mostCells / 8 + 1) * 16),
        bytes(listsAt + std::size_t(threads) * rounds * bankClasses * sizeof(std::uint16_t)),
        spill(nullptr) {}
};

/// One thread's list while it is being ordered. Entry 8·r + c is the r-th slot of class c.
class OrderedList {
 public:
  __device__ OrderedList(std::uint32_t* words, int rounds)
      : words_(words + threadIdx.x), rounds_(rounds) {}

  __device__ int count() const { return count_; }

  __device__ void add(int slot) {
    if (count_++ >= rounds_ * bankClasses) return;
    int kind = (slot - threadIdx.x) % bankClasses;
    while (filled(kind) == rounds_) kind = (kind + 1) % bankClasses;
    entry(filled(kind) * bankClasses + kind) = static_cast<std::uint16_t>(slot);
    filled_ += 1ULL << (8 * kind);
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
        entry(gap) = entry(next);
        next -= bankClasses;
      }
    }
  }

  __device__ void write(uint2* groups, std::size_t stride, int stagedCount) {
    for (int spare = count_; spare % groupEntries != 0; ++spare) {
      entry(spare) = lesser<int>((threadIdx.x + spare) % bankClasses, stagedCount - 1);
    }
    for (int group = 0; group * groupEntries < count_; ++group) {
      groups[group * stride] = {words_[2 * group * blockDim.x],
                                words_[(2 * group + 1) * blockDim.x]};
    }
  }

 private:
  using Entry = std::uint16_t __attribute__((may_alias));

  __device__ int filled(int kind) const {
    return __byte_perm(static_cast<unsigned>(filled_), filled_ >> 32, kind) & 0xff;
  }
  /// Each thread keeps to its own bank.
  __device__ Entry& entry(unsigned index) {
    return reinterpret_cast<Entry*>(words_ + index / 2 * blockDim.x)[index % 2];
  }

  std::uint32_t* words_;
  int rounds_;
  int count_ = 0;
  unsigned long long filled_ = 0;  // a byte for each class
};

/// Lists the slots from `first` up to `end` that lie within the radius of `centre`.
__device__ void searchRun(const float4* sites, int first, int end, const float4& centre, int self,
                          float radiusSquared, OrderedList& list) {
  for (; first < end; first += 32) {
    const int length = lesser(32, end - first);
    unsigned found = 0;
    for (int done = 0; done < length; done += 4) {
      unsigned four = 0;
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const float4 site = sites[first + done + k];
        const float dx = site.x - centre.x, dy = site.y - centre.y, dz = site.z - centre.z;
        if (fmaf(dz, dz, fmaf(dy, dy, dx * dx)) <= radiusSquared) four |= 1U << k;
      }
      found |= four << done;
    }
    found &= ~0U >> (32 - length);
    if (static_cast<unsigned>(self - first) < 32) found &= ~(1U << (self - first));
    for (; found != 0; found &= found - 1) list.add(first + __ffs(found) - 1);
  }
}

template <bool OnChip>
__global__ void __launch_bounds__(mostThreads)
    searchTiles(TimeStamp stamp, const __grid_constant__ TileView tiles, Columns<double> position,
                ListView lists, SearchLayout layout, int* longest) {
  stamp.record();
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
      OrderedList list(reinterpret_cast<std::uint32_t*>(memory + layout.listsAt), layout.rounds);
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
      list.write(lists.groups + atoms.firstOwn + own, lists.stride, atoms.stagedCount);
      lists.counts[atoms.firstOwn + own] = static_cast<std::uint16_t>(list.count());
    }
  }
}

int roundedToGroups(double entries) {
  const int groups =
      static_cast<int>(std::min<double>(entries, PairEngine::mostNeighbors) + groupEntries - 1) /
      groupEntries;
  return groups * groupEntries;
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
    view_.groups = groups_.reserve(view_.stride * (view_.capacity / groupEntries));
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
  if (getenv("LTHREADS")) threads = atoi(getenv("LTHREADS"));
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
