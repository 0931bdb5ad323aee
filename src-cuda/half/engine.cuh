// The passes over half lists.
#pragma once

#include "backend/pair_engine.hpp"
#include "gpu_potential.cuh"

namespace comd::cuda::half {

/// For a potential whose pair terms are of this type: double or float.
template <class Real>
std::unique_ptr<PairEngine> makeEngine(Device& memory, Gpu& gpu, GpuPotential& potential);

}  // namespace comd::cuda::half
