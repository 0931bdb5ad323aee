// The kernels that parts run on, compiled for the CPU.
#include "backend.hpp"
#include "engine/gauge_kernels.hpp"
#include "engine/tape_kernels.hpp"

namespace comd {

template std::unique_ptr<TapeMachine> makeTapeMachine(Engine<openmp::OpenmpBackend>&,
                                                      const EngineCalls&);
template std::unique_ptr<Gauges> makeGauges(Engine<openmp::OpenmpBackend>&, const EngineCalls&);

}  // namespace comd
