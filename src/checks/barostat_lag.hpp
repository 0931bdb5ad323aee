// A barostat moves the box only as fast as the excess pressure drives it, so under a steady strain
// the pressure stays off its target.
#pragma once

#include "checks/verdict.hpp"
#include "physics/steering.hpp"

namespace comd {

/// Warns if a straining run has missed its pressure on average, by more than its noise explains.
void judgeLag(const Settings& method, const BarostatLag& lag, Verdict& verdict);

}  // namespace comd
