#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "kernels.hpp"

namespace comd::openmp {

std::unique_ptr<PairEngine> makePairEngine(Backend& memory, const Kernels& kernels,
                                           const Potential& potential, Precision precision);

}  // namespace comd::openmp
