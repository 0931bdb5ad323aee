// Atoms that have left a rank's region go to their new owner, however far away it is.
#pragma once

#include "domain/atom_store.hpp"
#include "domain/owners.hpp"

namespace comd {

/// Appends the arrivals to `store`, and returns the number of leavers, which the next sort drops.
template <class Machine>
std::size_t migrate(Machine& machine, AtomStore& store, const Communicator& ranks,
                    const Decomposition& domains, Buffer<AtomState>& scratch) {
  if (ranks.size() == 1) return 0;
  const AtomView atoms = store.view();
  const Box box = domains.box();
  const Region region = domains.region(ranks.rank());
  const auto hasLeft = [=] COMD_SHARED(std::size_t i) {
    return !region.contains(box.wrap(atoms.position[i]));
  };
  const auto wrapped = [=] COMD_SHARED(std::size_t i) {
    AtomState atom = atoms.state(i);
    atom.position = box.wrap(atom.position);
    return atom;
  };
  const std::vector<AtomState> leavers = collect(machine, store.owned(), hasLeft, wrapped, scratch);
  std::vector<AtomState> arrivals;
  {
    const auto timer = machine.timers.time(Timer::commHalo);
    arrivals = sendToOwners(ranks, domains, leavers);
  }
  appendAtoms(machine, store, arrivals, scratch);
  return leavers.size();
}

}  // namespace comd
