// What the kernels of a pass are told of their step, and how their blocks share out its tiles.
#pragma once

#include "batch_record.cuh"

namespace comd::cuda {

struct PassStep {
  std::uint32_t stamp;
  BatchRecord* batch;
  bool judges, measured;

  explicit PassStep(const PassRequest& request)
      : stamp(PairReceipt::stampOf(request.step)),
        batch(request.batch),
        judges(request.judges),
        measured(request.measure) {}

  /// Once the kernel before has ended. It is 0 if there is nothing to do.
  __device__ std::uint32_t stampNow() const { return batch != nullptr ? batch->passStamp : stamp; }
};

/// A block's first two tiles are dealt, there and back.
__device__ inline unsigned dealtTile(int turn) {
  return turn == 0 ? blockIdx.x : 2 * gridDim.x - 1 - blockIdx.x;
}
/// The later ones go to whichever block asks first. Each block asks until it gets none of the
/// `count`, which leaves `tickets` at 0 again.
__device__ inline unsigned drawnTile(unsigned* tickets, unsigned count) {
  return 2 * gridDim.x + atomicInc(tickets, count - gridDim.x - 1);
}

}  // namespace comd::cuda
