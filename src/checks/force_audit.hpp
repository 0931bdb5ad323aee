// Recomputes atoms on the host and demands the back end's very bits. It gathers what lies around
// them from the ranks that own it, so it shares no cells, lists or ghosts with the back end.
#pragma once

#include <memory>
#include <optional>

#include "checks/atom_probe.hpp"
#include "checks/mismatch.hpp"
#include "checks/reference.hpp"
#include "domain/run_setup.hpp"

namespace comd {

class ForceAudit {
 public:
  /// Asks a rank for the atoms around a region.
  struct Request {
    Region region;  // in the coordinates of the rank that is asked
    Vec3 shift;     // from there to the asker's
    int asker, group;
  };
  /// Atoms to recompute, and all that their forces depend on.
  struct Group {
    std::span<const AtomRecord> atoms;
    std::optional<Sample> sample;  // that drew them; its tickets then order mismatches, and not ids
    std::vector<AtomState> surroundings;
    /// What this rank has asked of itself is picked out later, so that its steps need not wait.
    std::vector<Request> unanswered;
    std::shared_ptr<const std::vector<NearbyAtom>> candidates;
  };

  explicit ForceAudit(const RunSetup& setup);

  /// Fetches the surroundings. All ranks call it together.
  void gather(AtomProbe& probe, std::vector<Group>& groups) const;
  /// Picks out the rest of them, which this rank has asked of itself.
  void complete(Group& group) const;
  /// Needs no other rank and no back end. It compares the results that there were at `status`.
  /// The atoms' pairs are added to `virial`, if given.
  Mismatch recompute(Group& group, const StepStatus& status, VirialTensor* virial = nullptr) const;

  /// Of a potential that has one.
  const Evaluator& evaluator() const { return evaluator_.value(); }

 private:
  std::string problemWith(const AtomResult& found, const AtomResult& host,
                          const VirialTensor& pairs, const StepStatus& status) const;
  double radius() const { return setup_.potential.range() + 1e-3; }
  double depth() const { return (setup_.potential.hasEarlierPass() ? 2 : 1) * radius(); }

  const RunSetup& setup_;
  HostTables tables_;
  std::optional<Evaluator> evaluator_;
  std::shared_ptr<const SiteEvaluator> sites_;
};

}  // namespace comd
