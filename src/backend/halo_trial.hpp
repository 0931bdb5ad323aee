// One part of the trial that a transport must pass at start-up.
#pragma once

#include <functional>

#include "backend/halo_transport.hpp"
#include "parallel/communicator.hpp"

namespace comd {

/// All ranks call this together. If `work` meets an error on any of them, none goes on to wait for
/// that rank: all abandon the transport, and throw InputError.
void tryTogether(HaloTransport& transport, const Communicator& ranks,
                 const std::function<void()>& work);

}  // namespace comd
