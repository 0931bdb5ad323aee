// Recomputes atoms on the host and demands the back end's very bits. It gathers what lies around
// them afresh from the ranks that own it, so it shares no cells, lists or ghosts with the back end.
#pragma once

#include "checks/reference.hpp"
#include "simulation.hpp"

namespace comd {

class Auditor {
 public:
  /// For each rank. They are spread from one corner of its region to the other.
  static constexpr std::size_t sampleSize = 24;

  explicit Auditor(const SimulationSetup& setup)
      : setup_(setup), evaluator_(setup.potential, setup.precision) {}

  // All ranks call these together, at a measured step. On a mismatch all throw CheckFailure.

  void checkSample(Simulation& simulation, std::int64_t step) const;
  /// `atoms` are all of this rank's. Their virial, over all ranks, comes as a by-product.
  void checkAll(Simulation& simulation, std::int64_t step, std::span<const AtomRecord> atoms,
                VirialTensor* virial = nullptr) const;

 private:
  using Group = std::span<const AtomRecord>;

  void check(Simulation& simulation, std::int64_t step, const std::vector<Group>& groups,
             VirialTensor* virial) const;
  std::vector<std::vector<AtomState>> gatherAround(Simulation& simulation,
                                                   const std::vector<Group>& groups) const;
  double radius() const { return setup_.potential.cutoff + 1e-3; }

  const SimulationSetup& setup_;
  HostEvaluator evaluator_;
};

}  // namespace comd
