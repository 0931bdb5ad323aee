// A back end that is chosen at run time. The back ends' own folders define all that is here.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backend/device.hpp"
#include "domain/run_setup.hpp"
#include "engine/dynamics.hpp"

namespace comd {

class AnyBackend : public Device {
 public:
  /// It has no atoms until its first stage begins. There is a `transport` if ghosts travel.
  virtual std::unique_ptr<Dynamics> makeDynamics(const RunSetup& setup,
                                                 HaloTransport* transport) = 0;
};

/// The SIMD targets that this processor can run, best first.
std::vector<std::string> simdTargets();
/// Throws InputError if the processor lacks `simd`, which may be "auto".
std::unique_ptr<AnyBackend> openOpenmpBackend(const std::string& simd);

inline constexpr const char* forkedFromGpu =
    "this process was forked from one that had used a GPU, and CUDA forbids it to use one: "
    "start it with multiprocessing's method spawn";

struct GpuCount {
  int count = 0;
  std::string whyNone;
};
GpuCount countGpus();

struct GpuSettings {
  int device = 0;
  int sharedKib = 0;           // the most shared memory that a block may use; 0 for all there is
  std::string lists = "auto";  // or "half", or "full"
};
/// Throws InputError if this build cannot run on the card.
std::unique_ptr<AnyBackend> openCudaBackend(const GpuSettings& settings);

}  // namespace comd
