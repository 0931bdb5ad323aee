// Checks on the totals of a row. All ranks call these together, and all throw CheckFailure.
#pragma once

#include <span>

#include "checks/tallies.hpp"
#include "domain/run_setup.hpp"

namespace comd {

/// The host adds up `atoms`, which are all of this rank's. Velocities that have just been drawn
/// must carry no momentum.
void auditTotals(const RunSetup& setup, std::span<const AtomRecord> atoms, const Measurement& now);

/// At the first step: velocities that were drawn must have the temperature that was asked for.
void auditTemperature(const RunSetup& setup, const Measurement& now);

/// A row's temperature (K) and pressure (GPa) must obey the virial equation of state.
void auditPressure(const RunSetup& setup, const Measurement& now, double temperature,
                   double pressure);

/// The stress pass and the force pass must agree on the virial.
void auditTrace(const Measurement& now, const Triangle& virial);

/// What a minimisation says of the forces and the stress must be true of `atoms`, which are all of
/// this rank's.
void auditMinimum(const RunSetup& setup, std::span<const AtomRecord> atoms, const Measurement& now,
                  const Descent& descent);

}  // namespace comd
