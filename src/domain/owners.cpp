#include "domain/owners.hpp"

#include "parallel/delivery.hpp"

namespace comd {

std::vector<AtomState> sendToOwners(const Communicator& ranks, const Decomposition& domains,
                                    const std::vector<AtomState>& atoms) {
  return deliver<AtomState>(ranks, atoms, [&](const AtomState& atom, Outbox<AtomState>& outbox) {
    outbox[domains.owner(atom.position)].push_back(atom);
  });
}

}  // namespace comd
