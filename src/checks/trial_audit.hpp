#pragma once

#include "parts/trial_machine.hpp"

namespace comd {

/// After a turn of Monte Carlo, the passes must find the energy that its accepted trials add up to.
/// They share no sums with the trials. Throws CheckFailure.
void auditTrials(const Stock& expected, const Stock& found, std::int64_t step);

}  // namespace comd
