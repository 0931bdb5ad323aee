#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace comd {

/// Causes come before their effects: the first one found is the one reported.
enum class Fault : std::uint8_t {
  escaped,
  crowded,
  changedInRebuild,
  listIncomplete,
  passMissing,
  outOfRange,
  forceMissing,
  stressMissing,
  beyondFix,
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

  /// With the reasons of a verdict as its message, in which the atom has its name.
  CheckFailure reworded(const std::vector<std::string>& reasons) const {
    std::string message;
    for (const std::string& reason : reasons) message += (message.empty() ? "" : "; ") + reason;
    CheckFailure copy = *this;
    static_cast<std::runtime_error&>(copy) = std::runtime_error(message);
    return copy;
  }

  std::int64_t step;
  std::optional<std::uint64_t> atom;  // its id
  Fault fault;                        // its kind, if it has one
  std::optional<int> rank;            // the one whose result an audit faulted
};

}  // namespace comd
