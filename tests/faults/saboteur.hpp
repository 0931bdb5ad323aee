// Stands between the time step and a back end's kernels, and does one kind of damage at one step.
// It reaches the arrays through Device::copy alone, so it works on every back end.
#pragma once

#include <memory>
#include <string>

#include "backend/device.hpp"
#include "backend/pair_engine.hpp"
#include "engine/dynamics.hpp"
#include "parts/trial_machine.hpp"
#include "setup/system.hpp"

namespace comd {

struct Sabotage {
  std::string fault;
  std::int64_t step = 0;
  std::uint64_t atom = 0;  // the victim's id, for the faults that have one
};

/// Says on standard error that the damage was done, and at which step.
void announce(const Sabotage& sabotage, std::int64_t step);

std::unique_ptr<PairEngine> makeSaboteur(const Sabotage& sabotage, const System& system,
                                         std::unique_ptr<PairEngine> engine, Device& backend);

void spoilSetup(const Sabotage& sabotage, RunSetup& setup);

std::unique_ptr<HaloTransport> spoilTransport(const Sabotage& sabotage,
                                              std::unique_ptr<HaloTransport> transport,
                                              const std::string& name, Device& device);

void armReadings(const Sabotage& sabotage);

/// Tells the faults in messages.cpp and halos.cpp which step the next messages belong to.
void armMessages(const Sabotage& sabotage, std::int64_t step);
/// That step, or 0 before the first forces.
std::int64_t stepOfMessages();

std::unique_ptr<TrialMachine> spoilTrials(const Sabotage& sabotage, Dynamics& dynamics);

}  // namespace comd
