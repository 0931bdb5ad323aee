// The JSON and YAML reports, which hold the same keys and values.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "cli/console.hpp"
#include "cli/row_log.hpp"
#include "cli/screen/findings.hpp"

namespace comd {

class Report {
 public:
  Report(const Options& options, const Simulation& simulation, const Outcome& outcome,
         const std::vector<Location>& locations, const RowLog& rows);
  Report(const Options& options, const System& system, const Findings& findings);

  /// Without rows.
  explicit Report(const nlohmann::ordered_json& content);

  /// Those that `options` ask for. Returns what went wrong with --json, or nothing.
  std::string write(const Options& options, const Console& console) const;
  /// In the working folder, under the program's name and the time. It replaces no file.
  void writeYaml(const Options& options, const Console& console) const;
  /// Without the rows.
  std::string json() const { return json_ + '\n'; }

 private:
  std::string writeNewYaml(const std::string& programName) const;

  std::string json_;  // with no rows, which are far too many to hold
  const RowLog& rows_;
};

}  // namespace comd
