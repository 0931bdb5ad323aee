#pragma once

#include <memory>

#include "backend/device.hpp"
#include "kernel_choice.hpp"

namespace comd::openmp {

std::unique_ptr<PairEngine> makeThreadedEngine(Device& memory, KernelChoice& choice,
                                               const Potential& potential, Precision precision);

}  // namespace comd::openmp
