// What a run prints. Scripts read the step table, the validation block, the timer tables and the
// rate lines, so those keep CoMD's layout, and their phrases appear nowhere else.
#pragma once

#include <fmt/core.h>

#include <cstdio>

#include "outcome.hpp"
#include "setup/placement.hpp"

namespace comd {

class Console {
 public:
  /// Only one rank's console speaks.
  explicit Console(bool speaks) : speaks_(speaks) {}
  bool speaks() const { return speaks_; }

  void describe(const Options& options, const System& system, const Placement& placement) const;
  void startTable(const Row& first) const;
  void printRow(const Row& row, double microsecondsPerAtom) const;
  void endTable(bool lastRowIsEarly) const;
  void conclude(const Outcome& outcome) const;

 private:
  /// A line, flushed. If stdout cannot be written, the reports still can.
  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    if (!speaks_) return;
    std::puts(fmt::format(format, std::forward<Arguments>(arguments)...).c_str());
    std::fflush(stdout);
  }
  void printValidation(const Outcome& outcome) const;
  void printTimers(const Outcome& outcome) const;

  bool speaks_;
};

/// A line on a terminal that says how far a long run has come.
class Progress {
 public:
  Progress(const Console& console, std::int64_t first, std::int64_t end, double timeStep);
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(std::int64_t step);
  void clear();

 private:
  bool enabled_;
  std::int64_t first_, end_;
  double timeStep_;
  Timers::Clock::time_point start_ = Timers::Clock::now();
  double nextUpdate_ = 2;  // seconds
  bool visible_ = false;
};

}  // namespace comd
