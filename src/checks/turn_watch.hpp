// A sample that spins carries its atoms far from where they began, and that passes for diffusion.
#pragma once

#include "checks/atom_probe.hpp"
#include "checks/tallies.hpp"
#include "checks/verdict.hpp"
#include "domain/run_setup.hpp"

namespace comd {

/// Looks at a sample whenever the mean-square displacement has grown by a quarter.
class TurnWatch {
 public:
  TurnWatch(const RunSetup& setup, AtomProbe& probe) : setup_(setup), probe_(probe) {}

  /// All ranks call it together.
  void observe(const Measurement& now);
  /// Warns if some row's displacements were mostly a rigid turn.
  void judge(Verdict& verdict) const;

 private:
  const RunSetup& setup_;
  AtomProbe& probe_;
  double nextLook_ = 0.01;  // Å²
  std::optional<std::int64_t> turnedAt_;
};

}  // namespace comd
