#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "backend/pair_engine.hpp"
#include "gpu.cuh"

namespace comd::cuda {

std::unique_ptr<PairEngine> makePairEngine(Backend& memory, Gpu& gpu, const Potential& potential,
                                           Precision precision);

}  // namespace comd::cuda
