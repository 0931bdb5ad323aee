// The kernels that computes run on, compiled for the GPU.
#include "backend.cuh"
#include "engine/gauge_kernels.hpp"

namespace comd {

template std::unique_ptr<Gauges> makeGauges(Engine<cuda::CudaBackend>&, const EngineCalls&);

}  // namespace comd
