#include "api/recorder.hpp"

#include "formats/output_paths.hpp"
#include "physics/unwrapping.hpp"
#include "support/errors.hpp"

namespace comd {

void Recorder::open(const Measurement& now, Observer& observer) {
  const std::int64_t step = now.step;
  const WrittenFile* dumped = writtenBefore(config_.dump, true);
  const bool knowsThermo = writtenBefore(config_.thermo, false) != nullptr;
  const bool extendsThermo = restarted() || knowsThermo;
  const bool extendsDump = setup_.ranks.max(restarted() || dumped != nullptr);
  format_ = config_.formatOfDump();
  if (dumped != nullptr && !config_.dumpFormat && dumped->format != DumpFormat::lammpsData)
    format_ = dumped->format.value_or(format_);
  const std::vector<std::string>& elements = system_.settings.elements;
  const auto lastStepIn = [&](const std::string& path, const FindSoundPart& find) {
    const auto note = [&](const std::string& text) { observer.note(text); };
    const std::vector outputs{config_.report, config_.thermo, config_.dump, config_.checkpoint};
    return cutBackTo(step, path, find, outputs, note).lastStep.value_or(none);
  };
  setup_.ranks.collectively([&] {
    if (!setup_.ranks.isRoot()) return;
    if (extendsDump && format_ != DumpFormat::lammpsData) {
      lastFrame_ =
          dumped != nullptr && dumped->lastFrame
              ? *dumped->lastFrame
              : lastStepIn(config_.dump, [&](std::istream& file) {
                  return DumpFile::findSoundPart(file, now, format_, isGzipName(config_.dump));
                });
    }
    if (extendsThermo) {
      lastRow_ = lastStepIn(config_.thermo, [&](std::istream& file) {
        return ThermoFile::findSoundPart(file, rowOf(now), elements, knowsThermo);
      });
    }
    // A restart always starts with a row, which an unbroken run has only at a regular step.
    if (lastRow_ != none && step % std::max<std::int64_t>(config_.printRate, 1) != 0)
      lastRow_ = step;
    if (!config_.thermo.empty()) thermo_.emplace(config_.thermo, elements, extendsThermo);
  });
  lastFrame_ = setup_.ranks.max(lastFrame_);
  dumping_ = !config_.dump.empty();
  if (dumping_) dump_.emplace(setup_.ranks, config_.dump, format_, extendsDump);
}

void Recorder::pause() {
  withThermo([](ThermoFile& file) { file.sync(); });
  outcome_.thermoError = setup_.ranks.firstNonEmpty(outcome_.thermoError);
  if (dump_) withDump([](DumpFile& file) { file.close(); });
  dump_.reset();
  outcome_.failedWrites = {outcome_.thermoError, dumpError_, std::exchange(saveError_, {})};
  std::erase(outcome_.failedWrites, "");
}

bool Recorder::restarted() const {
  return config_.handover ? config_.handover->restarted : !config_.restart.empty();
}

const WrittenFile* Recorder::writtenBefore(const std::string& path, bool isDump) const {
  if (!config_.handover) return nullptr;
  for (const WrittenFile& file : config_.handover->files) {
    if (isSameFile(file.path, path)) return file.format.has_value() == isDump ? &file : nullptr;
  }
  return nullptr;
}

void Recorder::writeRow(const Row& row) {
  if (row.step <= lastRow_) return;
  lastRow_ = row.step;
  withThermo([&](ThermoFile& file) { file.write(row); });
}

void Recorder::writeFrame(const Measurement& now, std::vector<AtomRecord> atoms,
                          const Triangle& virial) {
  withDump([](DumpFile& file) { file.finish(); });
  if (!dumping_) return;
  lastFrame_ = now.step;
  const DumpColumns usual{
      .velocities = true, .forces = true, .energies = true, .stresses = setup_.stress};
  const Frame frame{now, virial, system_.orientation, setup_.potential.elements,
                    config_.dumpColumns.value_or(usual)};
  withDump([&](DumpFile& file) { file.write(frame, std::move(atoms)); });
}

void Recorder::attendToFrame() {
  if (dump_) withDump([](DumpFile& file) { file.advance(); });
}

Handover Recorder::handover(const Measurement& now, Dynamics& dynamics) const {
  const CheckpointHeader header{.settings = system_.settings,
                                .potentialFingerprint = system_.potential.fingerprint,
                                .box = now.box,
                                .step = now.step,
                                .timeOrigin = dynamics.status().clock,
                                .atomCount = now.atoms,
                                .checksum = now.checksum,
                                .atomNames = {system_.atomNames.first, system_.atomNames.perCopy},
                                .orientation = system_.orientation,
                                .holdsAtoms = setup_.initial.dof().holdsAny(),
                                .frozen = system_.frozen,
                                .descent = dynamics.descent(),
                                .lag = now.lag};
  std::vector<AtomState> atoms = dynamics.savedAtoms();
  for (AtomState& atom : atoms) atom = wrapped(atom, now.box);
  std::vector<WrittenFile> files =
      config_.handover ? config_.handover->files : std::vector<WrittenFile>{};
  const auto lastFrame = dumpError_.empty() ? std::optional(lastFrame_) : std::nullopt;
  for (const WrittenFile& file :
       {WrittenFile{config_.thermo}, {config_.dump, format_, lastFrame}}) {
    std::erase_if(files, [&](const WrittenFile& old) { return isSameFile(old.path, file.path); });
    if (!file.path.empty()) files.push_back(file);
  }
  return {{header, std::move(atoms)}, std::move(files), restarted()};
}

void Recorder::save(const Measurement& now, Dynamics& dynamics, bool isLast) {
  // Even after a crash, a checkpoint is never ahead of the rows and frames.
  withThermo([](ThermoFile& file) { file.sync(); });
  if (dump_) withDump([](DumpFile& file) { file.sync(); });
  try {
    writeCheckpoint(config_.checkpoint, handover(now, dynamics), setup_.ranks);
  } catch (const InputError& error) {
    saveError_ = fmt::format("step {} was not saved: {}", now.step, error.what());
    if (!std::exchange(saveFailed_, true) || isLast) outcome_.verdict.warn(saveError_);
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
    write(dump_ ? *dump_ : dump_.emplace(setup_.ranks, config_.dump, format_, true));
  } catch (const InputError& error) {
    dumpError_ = fmt::format("step {}: {}", lastFrame_, error.what());
    outcome_.verdict.warn(dumpError_);
    dump_.reset();
    dumping_ = false;
  }
}

}  // namespace comd
