// How a sample moves as a whole: its centre of mass drifts, and where the box lets it, it spins.
#pragma once

#include <span>
#include <vector>

#include "physics/atoms.hpp"
#include "physics/box.hpp"
#include "physics/element.hpp"
#include "physics/exact_sums.hpp"

namespace comd {

/// The masses as shares of the heaviest, which keeps weighted sums in range.
BySpecies<double> weightsOf(std::span<const Element> elements);

struct WeightedMean {
  Triple<WideSum> sum, weight;

  /// Along the `held` axes it counts for nothing.
  COMD_INLINE void add(double share, const Vec3& value, std::uint32_t held = 0) {
    const Vec3 shares = freePart({share, share, share}, held);
    for (int axis = 0; axis < 3; ++axis) {
      sum[axis] += WideSum(shares[axis] * value[axis]);
      weight[axis] += WideSum(shares[axis]);
    }
  }
  COMD_INLINE void merge(const WeightedMean& other) {
    for (int axis = 0; axis < 3; ++axis) {
      sum[axis] += other.sum[axis];
      weight[axis] += other.weight[axis];
    }
  }
  Vec3 value() const;
};

/// Directions of unit length: all three for a cluster, its own for a wire, and none otherwise.
std::vector<Vec3> freeAxesOf(const Box& box);

/// The angular momentum and the moments of inertia about a point.
struct Spin {
  static constexpr double lengthUnit = 256;  // Å, in which the longest arm still fits the sums

  Triple<WideSum> momentum;
  TensorSum moments;  // of r⊗r

  COMD_INLINE void add(double weight, const Vec3& arm, const Vec3& velocity) {
    const Vec3 r = arm * (1 / lengthUnit);
    const Vec3 turning = cross(r, velocity) * weight;
    for (int axis = 0; axis < 3; ++axis) momentum[axis] += WideSum(turning[axis]);
    moments.add(outer(r) * weight);
  }
  COMD_INLINE void merge(const Spin& other) {
    for (int axis = 0; axis < 3; ++axis) momentum[axis] += other.momentum[axis];
    moments.merge(other.moments);
  }

  /// In rad/fs: that of the rigid turn about these axes which has the same angular momentum.
  Vec3 angularVelocity(std::span<const Vec3> axes) const;
  /// Σ weight·v² of a rigid turn.
  double squaredSpeeds(const Vec3& angularVelocity) const;

 private:
  Vec3 inertiaTimes(const Vec3& v) const;
};

}  // namespace comd
