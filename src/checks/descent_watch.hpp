// Follows a minimisation, whose energy must not rise. Under a pressure, that is the enthalpy.
#pragma once

#include "checks/tallies.hpp"
#include "checks/verdict.hpp"
#include "domain/run_setup.hpp"

namespace comd {

class DescentWatch {
 public:
  explicit DescentWatch(const RunSetup& setup) : setup_(setup) {}

  /// Throws CheckFailure. All ranks call it together.
  void observe(const Measurement& now, const Descent& descent);
  /// Warns unless it has converged.
  void judge(const Descent& descent, Verdict& verdict) const;

 private:
  const RunSetup& setup_;
  double ceiling_ = HUGE_VAL;  // eV per atom
};

}  // namespace comd
