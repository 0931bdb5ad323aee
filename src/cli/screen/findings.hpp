// Judges the trials of a screen against a standard and against each other.
#pragma once

#include <array>
#include <map>

#include "checks/verdict.hpp"
#include "cli/screen/peers.hpp"
#include "cli/screen/standard.hpp"

namespace comd {

enum class Health { wrong, failed, slow, ok };  // the gravest first

const char* wordFor(Health status);

struct Finding {
  Trial trial;
  Health status = Health::ok;
  std::optional<std::uint64_t> checksum;  // a wrong one, if it gave any
  std::int64_t wrongRepeats = 0;
  std::optional<std::int64_t> firstDifferingStep;
  std::string kind;  // ranks of one kind should be equally fast
  bool sinking = false;
  std::vector<int> partners;  // that it has been in a team with
  std::vector<std::string> remarks;
};

/// Two hosts, or two ranks, that are bad only together.
struct BadLink {
  std::array<std::string, 2> hosts;
  std::vector<int> ranks;  // at its ends, in the bad repeats
  bool isOfHosts = true;   // else of just those two ranks
  Health status = Health::ok;
  std::int64_t repeats = 0, badRepeats = 0;
  std::optional<double> rate, peersRate;  // of its teams, and of others like them
  std::string remark;

  std::string name() const;
};

struct Judging {
  Standard standard;                // without a checksum, the majority sets it
  std::optional<double> slowBelow;  // without it, the threshold follows the scatter of the peers
  int teamSize = 1;
  bool finished = true;  // else a rank that has not ended may still do so
};

struct Findings {
  Findings(std::vector<Trial> trials, const Judging& judging);

  Standard standard;
  int teamSize;
  bool finished;
  std::vector<Finding> ranks;
  std::vector<BadLink> links;
  std::map<std::string, Peers> kinds;
  std::string coverage;  // of the network by the teams
  Verdict verdict;
  std::vector<std::string> notes;  // that do not touch the verdict

  /// Each host with a wrong or failed rank, once.
  std::vector<std::string> hostsToDrain() const;
  /// Of all cards, if all tell.
  std::optional<double> joules() const;
};

}  // namespace comd
