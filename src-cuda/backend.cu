// The time loops and the minimiser, compiled for the GPU.
#include "backend.cuh"
#include "methods/catalog/start.hpp"

namespace comd::cuda {

std::unique_ptr<Dynamics> CudaBackend::makeDynamics(const RunSetup& setup,
                                                    HaloTransport* transport) {
  // These come after the potential's tables. A long table's place in memory changes the rate by a
  // few per cent, and docs/performance.md has the measurements.
  parts_.reserve(mostBlocks() * largestPart);
  endedBlocks_.reserveZeroed(1);
  batch_.forget();
  return makeDynamicsOn(*this, setup, transport);
}

}  // namespace comd::cuda

std::unique_ptr<comd::AnyBackend> comd::openCudaBackend(const GpuSettings& settings) {
  return std::make_unique<cuda::CudaBackend>(settings);
}
