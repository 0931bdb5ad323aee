#pragma once

#include <memory>

#include "backend/device.hpp"
#include "backend/pair_engine.hpp"
#include "gpu.hpp"

namespace comd::cuda {

std::unique_ptr<PairEngine> makeGpuEngine(Device& memory, Gpu& gpu, const Potential& potential,
                                          Precision precision, const std::string& lists);

}  // namespace comd::cuda
