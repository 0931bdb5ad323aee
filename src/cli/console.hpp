// What a run prints. Scripts read the step table, the validation block, the timer tables and the
// rate lines, so those keep CoMD's layout, and their phrases appear nowhere else.
#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>

#include "api/simulation.hpp"
#include "cli/options.hpp"

namespace comd {

class Console {
 public:
  /// Only one rank's console speaks.
  explicit Console(bool speaks) : speaks_(speaks) {}
  bool speaks() const { return speaks_; }
  /// The errno of the first write to stdout that failed, or 0.
  int writeError() const { return writeError_; }

  /// A line, flushed. If stdout cannot be written, the reports still can.
  template <class... Arguments>
  void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (!speaks_ || writeError_ != 0) return;
    const std::string line = fmt::format(format, std::forward<Arguments>(arguments)...);
    if (std::puts(line.c_str()) < 0 || std::fflush(stdout) != 0) writeError_ = errno;
  }
  /// A line on stderr.
  void remark(const std::string& line) const;

  void describe(const Options& options, const System& system, const Placement& placement);
  void describeScreen(const Options& options, const System& system, int ranks);
  void startTable(const Row& first);
  void printRow(const Row& row, double microsecondsPerAtom);
  void endTable(bool lastRowIsEarly);
  void conclude(const Outcome& outcome, const std::vector<Location>& locations);

 private:
  void describeJob(const Options& options, const System& system);
  void printValidation(const Outcome& outcome, const std::vector<Location>& locations);
  void printTimers(const Outcome& outcome);

  bool speaks_;
  int writeError_ = 0;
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
