// Where one rank runs, in the words by which an administrator finds it.
#pragma once

#include <string>
#include <vector>

namespace comd {

struct Location {
  int rank = 0;  // among all that the launcher started
  std::string host;
  std::string model;  // of the processor or card; empty until a back end is open
  std::string uuid;   // of the card, if it has one
  std::string cores;  // that it may run on, as in "0-3,8"
  int threads = 0;

  /// This rank's, as far as it is known before a back end is open.
  static Location here();
  /// The model, and the UUID if there is one.
  std::string device() const;
  /// Such as "rank 3 on node7, NVIDIA H100 (GPU-...)".
  std::string name() const;
};

/// The first few, and how many more there are.
std::string inBrief(const std::vector<std::string>& names);

}  // namespace comd
