// Checks on the totals of a row. All ranks call these together, and all throw CheckFailure.
#pragma once

#include <span>

#include "checks/tallies.hpp"
#include "domain/run_setup.hpp"

namespace comd {

/// The host adds up `atoms`, which are all of this rank's. Velocities that have just been drawn
/// must carry no momentum, and those whose drift was stopped no spin either.
void auditTotals(const RunSetup& setup, std::span<const AtomRecord> atoms, const Measurement& now);

/// At the first step: velocities that were drawn must have the temperature that was asked for.
void auditTemperature(const RunSetup& setup, const Measurement& now);

/// The stress pass and the force pass must agree on the virial.
void auditTrace(const RunSetup& setup, const Measurement& now, const Triangle& virial);

/// What a minimisation says of the forces and the stress must be true of `atoms`, which are all of
/// this rank's.
void auditMinimum(const RunSetup& setup, std::span<const AtomRecord> atoms, const Measurement& now,
                  const Descent& descent);

}  // namespace comd
