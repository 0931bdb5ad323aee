// The end of a pass of site energies: see site_passes.hpp.
#pragma once

#include "physics/passes.hpp"

namespace comd {

template <class Real>
FixedPoint<Real> shareGrid(const PassRequest& request) {
  const Ranges<Real> ranges{request.wide};
  const bool ofStress = request.kind == PassKind::stress && request.partners == nullptr;
  return FixedPoint<Real>(ofStress ? ranges.stress() : ranges.force());
}

/// Once an atom has all its shares, makes them its force or stress, and completes the receipt that
/// its site pass has begun.
class ShareCollector {
 public:
  ShareCollector(const PassRequest& request, Precision precision)
      : sums_(request.sums),
        stress_(request.kind == PassKind::stress),
        isMixed_(precision == Precision::mixed),
        step_(isMixed_ ? shareGrid<float>(request).step() : shareGrid<double>(request).step()) {}

  /// From a component on. A sum of float's shares wraps, wherever it was added up.
  COMD_INLINE Vec3 total(int first, std::size_t i) const {
    const auto valueOf = [&](int component) {
      const std::uint64_t word = sums_.at(component, i);
      return step_ * static_cast<double>(isMixed_ ? static_cast<std::int32_t>(word)
                                                  : static_cast<std::int64_t>(word));
    };
    return {valueOf(first), valueOf(first + 1), valueOf(first + 2)};
  }

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i) const {
    if (stress_) {
      const std::uint16_t begun = atoms.stressReceipt[i];
      Triangle found{total(0, i), total(3, i)};
      if ((begun & PairReceipt::outOfRangeBit) != 0) found[0] = HUGE_VAL;
      atoms.normalStress.set(i, found.diagonal);
      atoms.shearStress.set(i, found.tilt);
      atoms.stressReceipt[i] = stressReceipt(begun & PairReceipt::stampMask, begun, found);
    } else {
      const std::uint16_t begun = atoms.pairReceipt[i].word;
      const Vec3 force = total(0, i);
      atoms.force.set(i, force);
      atoms.forceReceipt[i] = forceReceipt(begun & PairReceipt::stampMask, begun, force);
    }
  }

 private:
  ShareSums sums_;
  bool stress_, isMixed_;
  double step_;
};

}  // namespace comd
