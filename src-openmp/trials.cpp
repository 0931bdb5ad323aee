// The kernels of Monte Carlo, compiled for the CPU.
#include "backend.hpp"
#include "engine/trials/machine.hpp"

namespace comd {

template std::unique_ptr<TrialMachine> makeTrialMachine(Engine<openmp::OpenmpBackend>&,
                                                        const EngineCalls&);

}  // namespace comd
