#include "api/recorder.hpp"

#include "formats/checkpoint.hpp"
#include "support/errors.hpp"

namespace comd {

void Recorder::open(const Measurement& now, Observer& observer) {
  const std::int64_t step = now.step;
  const bool restarted = !config_.restart.empty();
  const auto lastStepIn = [&](const std::string& path, FindSoundPart find) {
    if (!restarted || path.empty()) return none;
    const auto note = [&](const std::string& text) { observer.note(text); };
    const std::vector outputs{config_.report, config_.thermo, config_.dump, config_.checkpoint};
    return cutBackTo(now, path, find, outputs, note).lastStep.value_or(none);
  };
  setup_.ranks.collectively([&] {
    if (!setup_.ranks.isRoot()) return;
    lastFrame_ = lastStepIn(config_.dump, DumpFile::findSoundPart);
    lastRow_ = lastStepIn(config_.thermo, ThermoFile::findSoundPart);
    // A restart always starts with a row, which an unbroken run has only at a regular step.
    if (lastRow_ != none && step % std::max<std::int64_t>(config_.printRate, 1) != 0)
      lastRow_ = step;
    if (!config_.thermo.empty()) thermo_.emplace(config_.thermo, restarted);
  });
  lastFrame_ = setup_.ranks.max(lastFrame_);
  dumping_ = !config_.dump.empty();
  if (dumping_) dump_.emplace(setup_, system_.orientation, config_.dump, restarted);
}

void Recorder::pause() {
  withThermo([](ThermoFile& file) { file.sync(); });
  outcome_.thermoError = setup_.ranks.firstNonEmpty(outcome_.thermoError);
  if (dump_) withDump([](DumpFile& file) { file.close(); });
  dump_.reset();
}

void Recorder::writeRow(const Row& row) {
  if (row.step <= lastRow_) return;
  lastRow_ = row.step;
  withThermo([&](ThermoFile& file) { file.write(row); });
}

void Recorder::writeFrame(const Measurement& now, const std::vector<AtomRecord>& atoms,
                          const VirialTensor& virial) {
  lastFrame_ = now.step;
  withDump([&](DumpFile& file) { file.write(now, atoms, virial); });
}

void Recorder::save(const Measurement& now, Dynamics& dynamics, bool isLast) {
  // Even after a crash, a checkpoint is never ahead of the rows and frames.
  withThermo([](ThermoFile& file) { file.sync(); });
  if (dump_) withDump([](DumpFile& file) { file.sync(); });

  const CheckpointHeader header{.settings = system_.settings,
                                .potentialFingerprint = system_.potential.fingerprint,
                                .box = now.box,
                                .step = now.step,
                                .timeOrigin = dynamics.moment().clock,
                                .atomCount = now.atoms,
                                .checksum = now.checksum,
                                .atomNames = {system_.atomNames.first, system_.atomNames.perCopy},
                                .orientation = system_.orientation,
                                .holdsAtoms = setup_.initial.freedom().holdsAny(),
                                .frozen = system_.frozen,
                                .descent = dynamics.descent()};
  try {
    writeCheckpoint(config_.checkpoint, header, dynamics.savedAtoms(), setup_.ranks);
  } catch (const InputError& error) {
    if (!std::exchange(saveFailed_, true) || isLast)
      outcome_.verdict.warn(fmt::format("step {} was not saved: {}", now.step, error.what()));
  }
}

void Recorder::withThermo(const std::function<void(ThermoFile&)>& write) {
  try {
    if (thermo_) write(*thermo_);
  } catch (const InputError& error) {
    outcome_.thermoError = error.what();
    thermo_.reset();
  }
}

void Recorder::withDump(const std::function<void(DumpFile&)>& write) {
  try {
    write(dump_ ? *dump_ : dump_.emplace(setup_, system_.orientation, config_.dump, true));
  } catch (const InputError& error) {
    outcome_.verdict.warn(fmt::format("step {}: {}", lastFrame_, error.what()));
    dump_.reset();
    dumping_ = false;
  }
}

}  // namespace comd
