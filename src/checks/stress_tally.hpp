// Adds up what the stress pass has left with the atoms, and checks its receipts on the way.
#pragma once

#include "checks/tallies.hpp"
#include "domain/atom_store.hpp"

namespace comd {

struct StressTally {
  TensorSum stress;
  FaultReport fault;

  COMD_INLINE void merge(const StressTally& other) {
    stress.merge(other.stress);
    fault.merge(other.fault);
  }
};

template <Backend B>
StressTally tallyStress(B& backend, const AtomStore& store, std::uint32_t stamp,
                        bool hasEarlierPass) {
  const AtomView atoms = store.view();
  return reduce<StressTally>(
      backend, store.owned(), [=] COMD_SHARED(std::size_t i, StressTally & tally) {
        const Triangle stress = atoms.stress(i);
        const std::uint32_t pairs = hasEarlierPass ? atoms.pairReceipt[i].pairs() : 0;
        if (atoms.stressReceipt[i] != stressReceipt(stamp, pairs, stress))
          tally.fault.merge(FaultReport(Fault::stressMissing, atoms.id[i]));
        for (int k = 0; k < componentCount; ++k) {
          if (!(magnitude(stress[k]) <= WideSum::termLimit))
            tally.fault.merge(FaultReport(Fault::outOfRange, atoms.id[i]));
        }
        tally.stress.add(stress);
      });
}

}  // namespace comd
