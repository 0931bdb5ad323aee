// The time loops and the minimiser, compiled for the GPU.
#include "backend.cuh"
#include "methods/catalog/start.hpp"

namespace comd::cuda {

std::unique_ptr<Dynamics> CudaBackend::makeDynamics(const RunSetup& setup,
                                                    HaloTransport* transport) {
  batch_.forget();
  return makeDynamicsOn(*this, setup, transport);
}

}  // namespace comd::cuda

std::unique_ptr<comd::AnyBackend> comd::openCudaBackend(const GpuSettings& settings) {
  return std::make_unique<cuda::CudaBackend>(settings);
}
