#pragma once

#include "domain/decomposition.hpp"
#include "parallel/communicator.hpp"
#include "physics/atoms.hpp"

namespace comd {

/// Sends each atom, which must lie inside the box, to its owner. Returns those that came here.
std::vector<AtomState> sendToOwners(const Communicator& ranks, const Decomposition& domains,
                                    const std::vector<AtomState>& atoms);

}  // namespace comd
