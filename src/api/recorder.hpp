// A simulation's thermo file, dump and checkpoint. A full disk does not cost a run its result: a
// write that fails is noted in the outcome. All ranks make every call together.
#pragma once

#include <optional>

#include "api/observer.hpp"
#include "api/outcome.hpp"
#include "domain/run_setup.hpp"
#include "formats/checkpoint.hpp"
#include "formats/dump.hpp"
#include "formats/thermo_file.hpp"

namespace comd {

class Recorder {
 public:
  /// After a restart, the files that are there already go on. `report` is a file of the caller's.
  Recorder(const RunSetup& setup, bool restarted, std::string report)
      : setup_(setup), restarted_(restarted), report_(std::move(report)) {}

  /// At the start of each stage, whose `verdict` gets the warnings. A file that was written before
  /// is first cut back to this step. Throws InputError.
  void open(const Measurement& now, const Row& row, Observer& observer, Verdict& verdict);
  /// At the end of a call. A later frame opens the dump again.
  void pause(Outcome& outcome);

  void writeRow(const Row& row);

  bool hasFrames() const { return lastFrame_ != none; }
  bool lacksFrame(std::int64_t step) const { return dumping_ && step > lastFrame_; }
  void writeFrame(const Measurement& now, std::vector<AtomRecord> atoms, const Triangle& virial,
                  std::vector<FrameColumns> measured);
  /// Between steps: writes the last frame, if it has been put into words by now.
  void attendToFrame();

  void save(const SavedState& state, bool isLast);

 private:
  static constexpr std::int64_t none = -1;

  /// A file that some stage has written. A later one that names it adds to it.
  struct WrittenFile {
    std::string path;
    std::optional<DumpFormat> format;       // of a dump
    std::optional<std::int64_t> lastFrame;  // unknown after a failed write
  };

  void openThermo(const Row& row, Observer& observer);
  void openDump(const Measurement& now, Observer& observer);
  std::int64_t cutBack(const std::string& path, std::int64_t step, const FindSoundPart& find,
                       Observer& observer) const;
  /// Returns what was known of it, unless it was then of the other kind.
  std::optional<WrittenFile> remember(const WrittenFile& file);
  void withThermo(const std::function<void(ThermoFile&)>& write);
  void withDump(const std::function<void(DumpFile&)>& write);

  const RunSetup& setup_;
  const Settings& settings_ = setup_.settings;
  bool restarted_;
  std::string report_;
  Verdict* verdict_ = nullptr;
  std::vector<WrittenFile> written_;
  std::optional<ThermoFile> thermo_;  // on the first rank
  std::optional<DumpFile> dump_;
  DumpFormat format_ = DumpFormat::xyz;
  bool dumping_ = false;
  std::string thermoError_, dumpError_, saveError_;
  std::int64_t lastRow_ = none, lastFrame_ = none;  // the steps that the files have reached
  bool saveFailed_ = false;
};

}  // namespace comd
