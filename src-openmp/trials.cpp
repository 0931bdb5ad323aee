// The kernels of Monte Carlo, compiled for the CPU.
#include "backend.hpp"
#include "engine/trial_kernels.hpp"

namespace comd {

template std::unique_ptr<TrialMachine> makeTrialMachine(Engine<openmp::OpenmpBackend>&,
                                                        const EngineCalls&);

}  // namespace comd
