// A run's thermo file, dump and checkpoint. A full disk does not cost the run its result: a write
// that fails is noted in the outcome. All ranks make every call together.
#pragma once

#include <optional>

#include "api/observer.hpp"
#include "api/outcome.hpp"
#include "formats/dump.hpp"
#include "formats/thermo_file.hpp"
#include "setup/handover.hpp"
#include "setup/system.hpp"

namespace comd {

class Recorder {
 public:
  Recorder(const Config& config, const System& system, const RunSetup& setup, Outcome& outcome)
      : config_(config), system_(system), setup_(setup), outcome_(outcome) {}

  /// A restart first cuts the files back to this step. Throws InputError.
  void open(const Measurement& now, Observer& observer);
  /// At the end of a call to run. A later frame opens the dump again.
  void pause();

  Row rowOf(const Measurement& now) const { return Row(now, system_.orientation); }
  void writeRow(const Row& row);

  bool hasFrames() const { return lastFrame_ != none; }
  bool lacksFrame(std::int64_t step) const { return dumping_ && step > lastFrame_; }
  void writeFrame(const Measurement& now, std::vector<AtomRecord> atoms, const Triangle& virial);
  /// Between steps: writes the last frame, if it has been put into words by now.
  void attendToFrame();

  Handover handover(const Measurement& now, Dynamics& dynamics) const;
  void save(const Measurement& now, Dynamics& dynamics, bool isLast);

 private:
  static constexpr std::int64_t none = -1;

  void withThermo(const std::function<void(ThermoFile&)>& write);
  void withDump(const std::function<void(DumpFile&)>& write);

  bool restarted() const;
  /// Null unless an earlier stage has written that dump or thermo file.
  const WrittenFile* writtenBefore(const std::string& path, bool isDump) const;

  const Config& config_;
  const System& system_;
  const RunSetup& setup_;
  Outcome& outcome_;
  std::optional<ThermoFile> thermo_;  // on the first rank
  std::optional<DumpFile> dump_;
  DumpFormat format_ = DumpFormat::xyz;
  bool dumping_ = false;
  std::string dumpError_, saveError_;
  std::int64_t lastRow_ = none, lastFrame_ = none;  // the steps that the files have reached
  bool saveFailed_ = false;
};

}  // namespace comd
