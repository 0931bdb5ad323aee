#pragma once

#include <functional>

#include "api/simulation.hpp"
#include "cli/options.hpp"
#include "cli/screen/trial.hpp"

namespace comd {

/// Runs the whole job on the one rank of `alone` until the duration is over or something goes
/// wrong. It waits only for the ranks of its node that cards are `dealtTo`, and throws nothing.
/// `located` hears of the device once that is open.
Trial repeatJob(const Options& options, const Communicator& alone, const Communicator& dealtTo,
                const Instruments& instruments,
                const std::function<void(const Location&)>& located);

}  // namespace comd
