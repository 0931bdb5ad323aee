// The kernels of Monte Carlo, compiled for the GPU.
#include "backend.cuh"
#include "engine/trial_kernels.hpp"

namespace comd {

template std::unique_ptr<TrialMachine> makeTrialMachine(Engine<cuda::CudaBackend>&,
                                                        const EngineCalls&);

}  // namespace comd
