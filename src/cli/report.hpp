// The JSON and YAML reports, which hold the same keys and values.
#pragma once

#include <memory>
#include <string>

#include "api/simulation.hpp"
#include "cli/options.hpp"
#include "cli/row_log.hpp"

namespace comd {

/// Each write returns what went wrong, or nothing.
class Report {
 public:
  Report(const Options& options, const Simulation& simulation, const Outcome& outcome,
         const RowLog& rows);

  std::string writeJson(const std::string& path) const;
  /// In the working folder, under the program's name and the time. It replaces no file.
  std::string writeYaml(const std::string& programName) const;

 private:
  std::string json_;  // with no rows, which are far too many to hold
  const RowLog& rows_;
};

}  // namespace comd
