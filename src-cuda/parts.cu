// The kernels that parts run on, compiled for the GPU.
#include "backend.cuh"
#include "engine/gauge_kernels.hpp"
#include "engine/tape_kernels.hpp"

namespace comd {

template std::unique_ptr<TapeMachine> makeTapeMachine(Engine<cuda::CudaBackend>&,
                                                      const EngineCalls&);
template std::unique_ptr<Gauges> makeGauges(Engine<cuda::CudaBackend>&, const EngineCalls&);

}  // namespace comd
