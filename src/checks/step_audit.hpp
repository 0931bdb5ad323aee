// Redoes one step for a sample of atoms. They are found again by their ids, on whichever rank, so
// this covers the integrator and any sorting and migration that came with the step.
#pragma once

#include "checks/atom_probe.hpp"
#include "checks/mismatch.hpp"
#include "checks/plain_parts.hpp"
#include "checks/plain_step.hpp"

namespace comd {

/// The atoms of a sample on this rank, at one moment.
struct Snapshot {
  Sample sample;
  StepStatus status;
  std::vector<AtomRecord> atoms;
  Readings readings;                 // that the next step should go by, if it is to be audited
  std::optional<ExpectedPlay> play;  // or what the fixes should do next

  Snapshot(AtomProbe& probe, const Sample& sample)
      : sample(sample), status(probe.status()), atoms(probe.atomsIn(sample)) {}
};

/// The host's own account of how a run is steered.
Steering steeringOf(const RunSetup& setup, const PlainMethod& method);

/// What the next step should read of the atoms. All ranks call this together.
Readings readPlainly(const RunSetup& setup, const Steering& steering, AtomProbe& probe);

/// Of the fixes' work since `before`: a step, or the end of one for a row.
Mismatch auditPlay(const RunSetup& setup, const Snapshot& before, const Snapshot& after,
                   const FixList& fixes);

/// `after` is the same sample, one step later. All ranks call this together.
Mismatch auditStep(const RunSetup& setup, const PlainMethod& method, const Snapshot& before,
                   const Snapshot& after);

}  // namespace comd
