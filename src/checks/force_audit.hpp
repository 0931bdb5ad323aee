// Recomputes atoms on the host and demands the back end's very bits. It gathers what lies around
// them from the ranks that own it, so it shares no cells, lists or ghosts with the back end.
#pragma once

#include "checks/atom_probe.hpp"
#include "checks/mismatch.hpp"
#include "checks/reference.hpp"
#include "domain/run_setup.hpp"

namespace comd {

class ForceAudit {
 public:
  /// Atoms to recompute, and all that their forces depend on.
  struct Group {
    std::span<const AtomRecord> atoms;
    std::vector<AtomState> surroundings;
  };

  explicit ForceAudit(const RunSetup& setup)
      : setup_(setup), evaluator_(setup.potential, setup.precision) {}

  /// Fills in the surroundings. All ranks call it together.
  void gather(AtomProbe& probe, std::vector<Group>& groups) const;
  /// Needs no other rank and no back end. It compares the results that there were at `moment`.
  /// The atoms' pairs are added to `virial`, if given.
  Mismatch recompute(Group& group, const Moment& moment, VirialTensor* virial = nullptr) const;

  const Evaluator& evaluator() const { return *evaluator_; }

 private:
  double radius() const { return setup_.potential.cutoff + 1e-3; }

  const RunSetup& setup_;
  HostEvaluator evaluator_;
};

}  // namespace comd
