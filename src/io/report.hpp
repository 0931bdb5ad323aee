// The JSON, YAML and CSV reports. One that cannot be written gives a warning, and the run goes on.
#pragma once

#include <fstream>
#include <string>

#include "outcome.hpp"
#include "setup/placement.hpp"

namespace comd {

/// Writes the YAML report, and the JSON one if it was asked for.
void writeReports(const Options& options, const System& system, const Placement& placement,
                  const Outcome& outcome);

/// The rows as CSV, written as they come. An empty path means none.
class ThermoFile {
 public:
  /// With `extend`, a file that has rows already is continued after the first one given here.
  ThermoFile(std::string path, bool extend);
  void write(const Row& row);

 private:
  std::string path_;
  bool extend_;
  std::ofstream file_;
};

/// Now, in strftime's notation.
std::string localTime(const char* format);

}  // namespace comd
