// Chooses how ghosts travel. Few of the ways can be tried on the machines that they are written on,
// so each must first carry a known pattern to and from every neighbour.
#pragma once

#include <functional>

#include "setup/placement.hpp"

namespace comd {

/// Lets a test stand between the halo and a transport, whose name it is told.
using TransportWrapper = std::function<std::unique_ptr<HaloTransport>(
    std::unique_ptr<HaloTransport>, const std::string&, Device&)>;

/// Fills in the placement's transport, if any ghost travels. The working ranks call this together.
/// If the one that was asked for fails, or all do, they throw InputError.
void chooseHaloTransport(const System& system, Placement& placement, const TransportWrapper& wrap);

}  // namespace comd
