// What a run found, for the console and the reports.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "checks/verdict.hpp"

namespace comd {

/// A printed step. Energies are in eV per atom.
struct Row {
  std::int64_t step = 0;
  double time = 0;  // fs
  double total = 0, potential = 0, kinetic = 0;
  double temperature = 0;  // K
  double pressure = 0;     // GPa, with its kinetic part
  std::uint64_t atoms = 0;
  std::uint64_t checksum = 0;

  Row(const Measurement& measurement, double time, double volume);
};

/// One timer: on rank 0, and over the ranks.
struct TimerSummary {
  std::int64_t calls = 0;
  double seconds = 0;
  double least = 0, most = 0, mean = 0, deviation = 0;
  int leastRank = 0, mostRank = 0;
};

struct Outcome {
  std::vector<Row> rows;
  Verdict verdict;
  Activity activity;  // list builds on this rank; after takeStock, migrations on all
  int ranks = 1;
  std::array<TimerSummary, timerCount> timers;
  std::uint64_t backendBytes = 0, hostBytes = 0;  // peaks, summed over the ranks

  /// Fills in timers and memory. All ranks call it together.
  void takeStock(const Communicator& workers, Backend& backend);

  const TimerSummary& timer(Timer which) const { return timers[static_cast<int>(which)]; }
  /// Atom-steps per µs of the slowest rank's loop. A run that failed or took no steps has none.
  std::optional<double> atomsPerMicrosecond() const;
  std::optional<double> nanosecondsPerDay() const;
};

}  // namespace comd
