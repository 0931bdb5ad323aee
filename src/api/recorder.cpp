#include "api/recorder.hpp"

#include "formats/output_paths.hpp"
#include "support/errors.hpp"

namespace comd {

void Recorder::open(const Measurement& now, const Row& row, Observer& observer, Verdict& verdict) {
  verdict_ = &verdict;
  thermoError_ = dumpError_ = {};
  saveFailed_ = false;
  openThermo(row, observer);
  openDump(now, observer);
}

void Recorder::openThermo(const Row& row, Observer& observer) {
  const std::string& path = settings_.thermo;
  if (path.empty()) return thermo_.reset();
  const bool isKnown = remember({path}).has_value();
  setup_.ranks.collectively([&] {
    if (!setup_.ranks.isRoot() || (thermo_ && thermo_->takes(path, row, settings_.elements)))
      return;
    thermo_.reset();
    const auto find = [&](std::istream& file) {
      return ThermoFile::findSoundPart(file, row, settings_.elements, isKnown);
    };
    lastRow_ = restarted_ || isKnown ? cutBack(path, row.step, find, observer) : none;
    // A restart always starts with a row, which an unbroken run has only at a regular step.
    if (lastRow_ != none && row.step % std::max<std::int64_t>(settings_.printRate, 1) != 0)
      lastRow_ = row.step;
    thermo_.emplace(path, settings_.elements, restarted_ || isKnown);
  });
}

void Recorder::openDump(const Measurement& now, Observer& observer) {
  const std::string& path = settings_.dump;
  lastFrame_ = none;
  dumping_ = !path.empty();
  if (!dumping_) return;
  format_ = settings_.formatOfDump();
  const std::optional<WrittenFile> before = remember({path, format_});
  if (before && !settings_.dumpFormat && before->format != DumpFormat::lammpsData)
    written_.back().format = format_ = before->format.value_or(format_);
  const bool extends = setup_.ranks.max(restarted_ || before);
  setup_.ranks.collectively([&] {
    if (!setup_.ranks.isRoot() || !extends || format_ == DumpFormat::lammpsData) return;
    const auto find = [&](std::istream& file) {
      return DumpFile::findSoundPart(file, now, format_, isGzipName(path),
                                     settings_.needs.editsAtoms);
    };
    lastFrame_ =
        before && before->lastFrame ? *before->lastFrame : cutBack(path, now.step, find, observer);
  });
  lastFrame_ = setup_.ranks.max(lastFrame_);
  dump_.emplace(setup_.ranks, path, format_, extends);
}

std::int64_t Recorder::cutBack(const std::string& path, std::int64_t step,
                               const FindSoundPart& find, Observer& observer) const {
  const auto note = [&](const std::string& text) { observer.note(text); };
  const std::vector outputs{report_, settings_.thermo, settings_.dump, settings_.checkpoint};
  return cutBackTo(step, path, find, outputs, note).lastStep.value_or(none);
}

std::optional<Recorder::WrittenFile> Recorder::remember(const WrittenFile& file) {
  std::optional<WrittenFile> before;
  std::erase_if(written_, [&](const WrittenFile& old) {
    const bool isSame = old.path == file.path || isSameFile(old.path, file.path);
    if (isSame && old.format.has_value() == file.format.has_value()) before = old;
    return isSame;
  });
  written_.push_back(file);
  return before;
}

void Recorder::pause(Outcome& outcome) {
  withThermo([](ThermoFile& file) { file.sync(); });
  if (!settings_.thermo.empty()) thermoError_ = setup_.ranks.firstNonEmpty(thermoError_);
  if (dump_) withDump([](DumpFile& file) { file.close(); });
  dump_.reset();
  // This stage's dump was the last file to be remembered.
  if (!written_.empty() && written_.back().format && written_.back().path == settings_.dump)
    written_.back().lastFrame = dumpError_.empty() ? std::optional(lastFrame_) : std::nullopt;
  outcome.thermoError = thermoError_;
  outcome.failedWrites = {thermoError_, dumpError_, std::exchange(saveError_, {})};
  std::erase(outcome.failedWrites, "");
}

void Recorder::writeRow(const Row& row) {
  if (row.step <= lastRow_) return;
  lastRow_ = row.step;
  withThermo([&](ThermoFile& file) { file.write(row); });
}

void Recorder::writeFrame(const Measurement& now, std::vector<AtomRecord> atoms,
                          const Triangle& virial, std::vector<FrameColumns> measured) {
  withDump([](DumpFile& file) { file.finish(); });
  if (!dumping_) return;
  lastFrame_ = now.step;
  const DumpColumns usual{
      .velocities = true, .forces = true, .energies = true, .stresses = settings_.stress};
  Frame frame{now, virial, setup_.orientation, setup_.potential.elements,
              settings_.dumpColumns.value_or(usual)};
  for (const ColumnInfo& column : allColumns()) {
    if (column.inFrames && setup_.columns().has(column.column)) frame.declared.push_back(column);
  }
  frame.measured = std::move(measured);
  withDump([&](DumpFile& file) { file.write(std::move(frame), std::move(atoms)); });
}

void Recorder::attendToFrame() {
  if (dump_) withDump([](DumpFile& file) { file.advance(); });
}

void Recorder::save(const SavedState& state, bool isLast) {
  // Even after a crash, a checkpoint is never ahead of the rows and frames.
  withThermo([](ThermoFile& file) { file.sync(); });
  if (dump_) withDump([](DumpFile& file) { file.sync(); });
  try {
    writeCheckpoint(settings_.checkpoint, state, setup_.ranks);
  } catch (const InputError& error) {
    saveError_ = fmt::format("step {} was not saved: {}", state.header.step, error.what());
    if (!std::exchange(saveFailed_, true) || isLast) verdict_->warn(saveError_);
  }
}

void Recorder::withThermo(const std::function<void(ThermoFile&)>& write) {
  try {
    if (thermo_) write(*thermo_);
  } catch (const InputError& error) {
    thermoError_ = error.what();
    thermo_.reset();
  }
}

void Recorder::withDump(const std::function<void(DumpFile&)>& write) {
  try {
    write(dump_ ? *dump_ : dump_.emplace(setup_.ranks, settings_.dump, format_, true));
  } catch (const InputError& error) {
    dumpError_ = fmt::format("step {}: {}", lastFrame_, error.what());
    verdict_->warn(dumpError_);
    dump_.reset();
    dumping_ = false;
  }
}

}  // namespace comd
