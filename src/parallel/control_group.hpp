// The limits that a container or a batch system has set through Linux's control groups, v1 or v2.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace comd {

/// The tightest on this process's group or on any above it.
struct GroupLimit {
  double amount = std::numeric_limits<double>::infinity();
  std::uint64_t group = 0;  // the same in all processes of a node that share the limit
};

// `root` is the folder that holds proc/ and sys/.

/// In cores' worth of time.
GroupLimit cpuQuota(const std::string& root = "");
/// In bytes.
GroupLimit memoryLimit(const std::string& root = "");

}  // namespace comd
