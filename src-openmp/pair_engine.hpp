#pragma once

#include <memory>

#include "kernels.hpp"

namespace comd::openmp {

std::unique_ptr<PairEngine> makePairEngine(const Kernels& kernels, const Potential& potential,
                                           Precision precision);

}  // namespace comd::openmp
