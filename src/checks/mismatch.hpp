// What an audit found, and how the ranks agree on one finding.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

#include "checks/check_failure.hpp"
#include "parallel/communicator.hpp"
#include "support/triangle.hpp"

namespace comd {

struct Mismatch {
  std::uint64_t order = UINT64_MAX;  // of several, the lowest is reported
  std::uint64_t atom = 0;
  std::string reason;  // as for CheckFailure; empty if all is well

  void merge(const Mismatch& other) {
    if (!other.reason.empty() && (reason.empty() || other.order < order)) *this = other;
  }

  /// All ranks call this together, and if any has a mismatch all throw CheckFailure.
  void requireNone(std::int64_t step, const Communicator& ranks) const {
    if (!ranks.max(!reason.empty())) return;
    const bool first = ranks.min(order) == order && !reason.empty();
    const std::uint64_t firstAtom = ranks.max(first ? atom : 0);
    const int rank = ranks.min(first ? ranks.rank() : ranks.size());
    throw CheckFailure(step, ranks.firstNonEmpty(first ? reason : ""), firstAtom, Fault::none,
                       rank);
  }
};

/// With the digits that tell any two doubles apart.
inline std::string inFull(const Vec3& v) { return fmt::format("({}, {}, {})", v.x, v.y, v.z); }
inline std::string inFull(const Triangle& t) {
  return fmt::format("({}, {}, {}, {}, {}, {})", t[0], t[1], t[2], t[3], t[4], t[5]);
}

template <class Value>
std::string disagreement(std::string_view what, const Value& found, const Value& host) {
  return fmt::format("the {} of {{atom}} is {}, but the host finds {}", what, found, host);
}

}  // namespace comd
