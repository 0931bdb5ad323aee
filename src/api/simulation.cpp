#include "api/simulation.hpp"

#include <cmath>

#include "api/run.hpp"
#include "formats/structure_file.hpp"
#include "parallel/card.hpp"
#include "setup/file_plan.hpp"
#include "setup/skin_choice.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

System describeWithFiles(const Config& config, const Communicator& ranks) {
  System system = describeSystem(config, ranks);
  ranks.collectively([&] {
    if (ranks.isRoot()) refuseOverwriting(config, system);
  });
  return system;
}

}  // namespace

Simulation::Simulation(Config config, const Communicator& ranks, Instruments instruments)
    : config_(std::move(config)),
      instruments_(std::move(instruments)),
      ranks_(ranks.split(0)),
      system_(describeWithFiles(config_, ranks_)),
      placement_(place(config_, system_, ranks_)) {
  std::string refusal;
  try {
    // A structure's atoms are shared among the ranks that read it.
    if (works() && placement_.sleepers > 0) system_ = describeSystem(config_, placement_.workers);
    if (works()) chooseSkin(config_, system_, placement_);
    if (works()) chooseHaloTransport(config_, system_, placement_, instruments_.wrapTransport);
  } catch (const InputError& error) {
    refusal = error.what();
  }
  if (ranks_.maxAsleep(refusal.empty() ? 0 : 1) != 0)
    throw InputError("{}", ranks_.firstNonEmpty(refusal));
  onCard_.reset();
}

Simulation::~Simulation() { onCard_.emplace(placement_, std::nothrow); }

Outcome Simulation::run(std::int64_t steps, Observer& observer) {
  return withRun([&](Run& run) { return run.advance(steps, observer); });
}

Outcome Simulation::open(Observer& observer) {
  return withRun([&](Run& run) { return run.open(observer); });
}

Handover Simulation::handover() {
  if (!run_) throw std::logic_error("this simulation has no atoms yet");
  const OnCard onCard(placement_);
  return run_->handover();
}

void Simulation::save(const std::string& path) {
  const OnCard onCard(placement_);
  Config saving = config_;
  saving.checkpoint = path;
  const Communicator& ranks = placement_.workers;
  ranks.collectively([&] { refuseOverwriting(saving, system_); });
  requireWritableCheckpoint(path, ranks);
  writeCheckpoint(path, handover(), ranks);
}

/// The back end has them now. What else the config says of their source still serves.
void Simulation::forgetFirstAtoms() {
  config_.keptInput.reset();
  if (config_.atoms) config_.atoms = std::make_shared<const Structure>();
  if (const auto& before = config_.handover)
    config_.handover = std::make_shared<const Handover>(
        Handover{{before->header, {}}, before->files, before->restarted});
}

Outcome Simulation::withRun(const std::function<Outcome(Run&)>& work) {
  if (!works() || config_.planOnly) throw std::logic_error("this simulation cannot run here");
  const OnCard onCard(placement_);
  Outcome outcome;
  const EnergyMeter meter(placement_.location.uuid);
  {
    const auto timer = placement_.backend->timers.time(Timer::total);
    if (!run_) {
      requireWritableOutputs(config_, placement_.workers);
      run_ = std::make_unique<Run>(config_, system_, placement_, instruments_);
      forgetFirstAtoms();
    }
    outcome = work(*run_);
  }
  placement_.location.model = placement_.backend->hardware();  // which has now chosen its kernels
  outcome.takeStock(placement_.workers, *placement_.backend);
  if (!placement_.warning.empty()) outcome.verdict.warn(placement_.warning);
  if (placement_.firstOnCard || placement_.location.uuid.empty())
    joules_ += meter.joules().value_or(NAN);
  if (const double sum = placement_.workers.sum(joules_); !std::isnan(sum)) outcome.joules = sum;
  return outcome;
}

Outcome Simulation::run(std::int64_t steps) {
  Observer silent;
  return run(steps, silent);
}

}  // namespace comd
