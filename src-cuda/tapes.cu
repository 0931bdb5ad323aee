// The kernels that fixes run on, compiled for the GPU.
#include "backend.cuh"
#include "engine/tape_kernels.hpp"

namespace comd {

template std::unique_ptr<TapeMachine> makeTapeMachine(Engine<cuda::CudaBackend>&,
                                                      const EngineCalls&);

}  // namespace comd
