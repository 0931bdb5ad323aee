#pragma once

#include <memory>

#include "backend/device.hpp"
#include "kernels.hpp"

namespace comd::openmp {

std::unique_ptr<PairEngine> makeThreadedEngine(Device& memory, const Kernels& kernels,
                                               const Potential& potential, Precision precision);

}  // namespace comd::openmp
