// What a stage has found, so far.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "backend/device.hpp"
#include "checks/verdict.hpp"
#include "engine/dynamics.hpp"
#include "formats/row.hpp"

namespace comd {

/// One timer: on rank 0, and over the ranks.
struct TimerSummary {
  std::int64_t calls = 0;
  double seconds = 0;
  double least = 0, most = 0, mean = 0, deviation = 0;
  int leastRank = 0, mostRank = 0;
};

struct Outcome {
  std::optional<Row> first, last;  // none if the first step failed its checks
  Verdict verdict;
  std::optional<CheckFailure> failure;  // if a self-check is why the verdict is FAIL
  std::optional<int> failedRank;        // of the workers, if it points to one
  std::optional<Descent> descent;       // of a minimisation
  bool matchedReference = false;        // a default run had the bundled checksum
  std::string thermoError;              // why the thermo file could not be written to its end
  /// That, and the errors of the dump and of this call's checkpoints.
  std::vector<std::string> failedWrites;
  Activity activity;  // list builds on this rank; after takeStock, migrations on all

  // Only a benchmark fills in these.
  int ranks = 1;
  std::array<TimerSummary, timerCount> timers;
  std::uint64_t backendBytes = 0, hostBytes = 0;  // peaks, summed over the ranks
  std::optional<double> joules;                   // that the cards took, if all of them tell

  /// Fills in timers and memory. All ranks call it together.
  void takeStock(const Communicator& workers, Device& device);

  std::int64_t steps() const { return last ? last->step - first->step : 0; }
  const TimerSummary& timer(Timer which) const { return timers[static_cast<int>(which)]; }
  /// Atom-steps per µs of the slowest rank's loop. A run that failed or took no steps has none.
  std::optional<double> atomsPerMicrosecond() const;
  std::optional<double> nanosecondsPerDay() const;
};

}  // namespace comd
