// Judges the trials of a screen against a standard and against each other.
#pragma once

#include <map>

#include "checks/verdict.hpp"
#include "cli/screen/trial.hpp"

namespace comd {

struct Standard {
  std::optional<std::uint64_t> checksum;
  std::string source = "nothing";
};

struct Finding {
  enum Status { wrong, failed, slow, ok };  // the gravest first

  Trial trial;
  Status status = ok;
  std::optional<std::uint64_t> checksum;  // a wrong one, if it gave any
  std::int64_t wrongRepeats = 0;
  std::optional<std::int64_t> firstDifferingStep;
  std::string kind;  // ranks of one kind should be equally fast
  bool sinking = false;
  std::vector<std::string> remarks;

  const char* word() const;
};

struct Peers {
  int ranks = 0;
  double median = 0, least = 0, most = 0;  // atoms/µs
  double slowBelow = 0;                    // as a fraction of the median
};

struct Findings {
  /// Without a checksum in `given`, the majority sets the standard. Without `slowBelow`, the
  /// threshold follows the scatter of the peers.
  Findings(std::vector<Trial> trials, Standard given, std::optional<double> slowBelow);

  Standard standard;
  std::vector<Finding> ranks;
  std::map<std::string, Peers> kinds;
  Verdict verdict;
  std::vector<std::string> notes;  // that do not touch the verdict

  /// Each host with a wrong or failed rank, once.
  std::vector<std::string> hostsToDrain() const;
  /// Of all cards, if all tell.
  std::optional<double> joules() const;
};

}  // namespace comd
