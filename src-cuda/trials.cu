// The kernels of Monte Carlo, compiled for the GPU.
#include "backend.cuh"
#include "engine/trials/machine.hpp"

namespace comd {

template std::unique_ptr<TrialMachine> makeTrialMachine(Engine<cuda::CudaBackend>&,
                                                        const EngineCalls&);

}  // namespace comd
