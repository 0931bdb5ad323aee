// What the kernels of a pass are told of their step.
#pragma once

#include "batch_record.cuh"

namespace comd::cuda {

struct PassStep {
  std::uint32_t stamp;
  BatchRecord* batch;
  bool judges, measured;

  explicit PassStep(const PassRequest& request)
      : stamp(DensityReceipt::stampOf(request.step)),
        batch(request.batch),
        judges(request.judges),
        measured(request.measure) {}

  /// Once the kernel before has ended. It is 0 if there is nothing to do.
  __device__ std::uint32_t stampNow() const { return batch != nullptr ? batch->passStamp : stamp; }
};

}  // namespace comd::cuda
