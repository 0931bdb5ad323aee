#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace comd {

/// Causes come before their effects: the first one found is the one reported.
enum class Fault : std::uint8_t {
  escaped,
  crowded,
  changedInRebuild,
  listIncomplete,
  densityMissing,
  outOfRange,
  forceMissing,
  stressMissing,
  notFinite,
  jumped,
  none
};

/// A self-check has failed. Every rank throws it alike.
class CheckFailure : public std::runtime_error {
 public:
  /// If there is an atom, `reason` has "{atom}" where its name goes.
  CheckFailure(std::int64_t step, const std::string& reason, std::optional<std::uint64_t> atom = {},
               Fault fault = Fault::none, std::optional<int> rank = {})
      : std::runtime_error("step " + std::to_string(step) + ": " + reason),
        step(step),
        atom(atom),
        fault(fault),
        rank(rank) {}

  std::int64_t step;
  std::optional<std::uint64_t> atom;  // its id
  Fault fault;                        // its kind, if it has one
  std::optional<int> rank;            // the one whose result an audit faulted
};

}  // namespace comd
