// The order in which the blocks of a pass take tiles: the fullest first. Tiles differ by a fifth or
// more, and in the order of space the multiprocessors would wait half a tile for the last one.
#pragma once

#include "backend/buffer.hpp"
#include "backend/tile_view.hpp"
#include "kernel.cuh"

namespace comd::cuda::full {

/// With more tiles that wait is short.
inline constexpr int mostOrderedTiles = 4096;

/// The interior tiles stay in front, so that both ranges of a pass keep their tiles.
static __global__ void orderTiles(TimeStamp stamp, const __grid_constant__ TileView tiles,
                                  int* order) {
  awaitKernelBefore();
  bookTime(stamp);
  __shared__ int keys[mostOrderedTiles];
  for (int tile = threadIdx.x; tile < tiles.count; tile += blockDim.x) {
    const int room = TileView::mostSites * (tile < tiles.interiorCount ? 1 : 2);
    keys[tile] = (room - tiles.atomsOf(tile).ownCount) * mostOrderedTiles + tile;
  }
  __syncthreads();
  const int tile = blockIdx.x * blockDim.x + threadIdx.x;
  if (tile >= tiles.count) return;
  int place = 0;
  for (int other = 0; other < tiles.count; ++other) place += keys[other] < keys[tile] ? 1 : 0;
  order[place] = tile;
}

/// The tile for each place, in `buffer`; or null, to take them as they are numbered.
inline const int* fullestFirst(Gpu& gpu, const TileView& tiles, Buffer<int>& buffer) {
  if (tiles.count <= gpu.processors() || tiles.count > mostOrderedTiles) return nullptr;
  // Once the atoms outgrow the L2 cache, only the order of space finds a tile's halo there.
  constexpr double cachedBytesPerAtom = 40;
  if (cachedBytesPerAtom * tiles.ownedAtoms > gpu.properties().l2CacheSize) return nullptr;
  constexpr int threads = 256;
  int* order = buffer.reserve(mostOrderedTiles);
  gpu.launch(orderTiles, (tiles.count + threads - 1) / threads, threads, 0, tiles, order);
  return order;
}

}  // namespace comd::cuda::full
