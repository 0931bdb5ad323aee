// Which set of kernels runs. The widest vectors are not the fastest on every processor, so the sets
// race on the job's own first passes. All give the same bits.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "kernels.hpp"

namespace comd::openmp {

class KernelChoice {
 public:
  explicit KernelChoice(const std::vector<const Kernels*>& candidates) {
    for (const Kernels* kernels : candidates) runners_.push_back({kernels});
  }

  /// The first candidate, until the race is over.
  const Kernels& kernels() const { return *runners_.front().kernels; }
  bool isOpen() const { return runners_.size() > 1; }
  /// Such as "avx512 or avx2", while that is open.
  std::string name() const {
    std::string names;
    for (const Runner& runner : runners_)
      names += (names.empty() ? "" : " or ") + std::string(runner.kernels->name);
    return names;
  }

  /// Adds each candidate's best of three turns to its time.
  template <class Timing>
  void runLap(const Timing& secondsOf) {
    std::vector<double> best(runners_.size(), HUGE_VAL);
    for (int turn = 0; turn < 3; ++turn) {
      for (std::size_t k = 0; k < best.size(); ++k)
        best[k] = std::min(best[k], secondsOf(*runners_[k].kernels));
    }
    for (std::size_t k = 0; k < best.size(); ++k) runners_[k].seconds += best[k];
  }
  void keepFastest() { runners_ = {std::ranges::min(runners_, {}, &Runner::seconds)}; }

 private:
  struct Runner {
    const Kernels* kernels;
    double seconds = 0;
  };
  std::vector<Runner> runners_;
};

/// The set named `simd`; or for "auto", the vector sets that this processor has. Throws InputError
/// if it cannot run `simd`.
KernelChoice chooseKernels(const std::string& simd);

}  // namespace comd::openmp
