// When to rebuild the neighbour lists. They reach a skin beyond the cutoff, so they hold every pair
// until some atom has moved half a skin, less what a changing box has taken.
//
// Knowing that takes a reduction over all ranks and, on a GPU, a wait. So a step does not wait: it
// rebuilds if the steps before suggest that it must, computes the forces, and only then hears the
// answer. In the rare case that the lists had run out after all, it rebuilds and computes again.
#pragma once

#include "physics/atoms.hpp"
#include "physics/box.hpp"

namespace comd {

/// Of an atom since the lists were built, in Å.
COMD_INLINE Vec3 travelOf(const AtomView& atoms, std::size_t i) {
  const Triple<std::uint32_t> steps = coarsePlace(atoms.position[i]) - atoms.listedAt[i];
  const auto length = [](std::uint32_t word) {
    return static_cast<std::int32_t>(word) * coarseStep;
  };
  return {length(steps.x), length(steps.y), length(steps.z)};
}

class ListSchedule {
 public:
  explicit ListSchedule(double skin) : halfSkin_(skin / 2), limit_(halfSkin_) {}

  /// The list radius, with a margin for the rounding of coarse coordinates.
  static double reach(double cutoff, double skin) { return cutoff + skin + 1e-3; }

  COMD_INLINE bool expectsExpiry() const { return farthest_ + 1.1 * growth_ >= limit_; }
  /// Takes the longest move since the last rebuild, in Å.
  COMD_INLINE void observe(double farthest) {
    growth_ = greater(0.0, farthest - farthest_);
    farthest_ = farthest;
  }
  bool expired() const { return farthest_ > limit_; }
  /// The box has changed since the last rebuild, and a listed pair's distance by up to `change`.
  void allowFor(double change) { limit_ = halfSkin_ - change / 2; }
  void restart() {
    farthest_ = 0;
    limit_ = halfSkin_;
  }

 private:
  double halfSkin_;
  double limit_;
  double farthest_ = 0;
  double growth_ = 0;  // of the longest move, in the last step
};

}  // namespace comd
