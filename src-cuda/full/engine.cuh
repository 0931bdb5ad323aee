// The passes over full lists.
#pragma once

#include "backend/pair_engine.hpp"
#include "gpu_potential.cuh"

namespace comd::cuda::full {

/// For a potential whose pair terms are of this type: double or float.
template <class Real>
std::unique_ptr<PairEngine> makeEngine(Device& memory, Gpu& gpu, GpuPotential& potential);

}  // namespace comd::cuda::full
