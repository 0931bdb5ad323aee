// What a run says of itself, and the judging of its energy.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simulation.hpp"

namespace comd {

class Verdict {
 public:
  void warn(const std::string& reason) { reasons_.push_back(reason); }
  void fail(const std::string& reason) {
    reasons_.insert(reasons_.begin(), reason);
    failed_ = true;
  }

  bool failed() const { return failed_; }
  const char* word() const { return failed_ ? "FAIL" : reasons_.empty() ? "PASS" : "WARN"; }
  const std::vector<std::string>& reasons() const { return reasons_; }

 private:
  std::vector<std::string> reasons_;
  bool failed_ = false;
};

/// Follows the total energy, less the thermostat's work. Verlet's error grows with the motion, so
/// the bounds are shares of the highest kinetic energy so far, with a floor.
class EnergyWatch {
 public:
  /// Throws CheckFailure on a blow-up.
  void observe(const Measurement& now);
  /// Adds the warnings, if any.
  void judge(Verdict& verdict) const;

 private:
  std::optional<double> start_;  // these are in eV per atom
  double highestKinetic_ = 0;
  double worstDrift_ = 0;
  std::int64_t worstStep_ = 0;
  bool pastTable_ = false;
};

}  // namespace comd
