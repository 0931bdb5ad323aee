// In MEAM, an atom k that stands between i and j weakens their bond. Draw the ellipse through k
// that has the bond as one axis, and let C be the square of its other axis over this one:
//
//             k           C = 3 for the tip of an equilateral triangle, 1 for a right angle at k,
//           /   \         and 0 if k lies on the bond. An atom beyond either end has no ellipse.
//         i ----- j
//
// The atom blocks the bond if C ≤ Cmin, and leaves it alone if C ≥ Cmax. The bond's screening S is
// the product of all such factors and of one that fades it out at the cutoff.
#pragma once

#include "physics/environment.hpp"
#include "physics/tables.hpp"

namespace comd {

/// (1 − (1 − x)⁴)², which rises smoothly from 0 at x = 0 to 1 at x = 1.
template <class N>
class SmoothStep {
 public:
  COMD_INLINE explicit SmoothStep(N x) {
    x = greater(lesser(x, N(1)), N(0));
    rest_ = N(1) - x;
    root_ = x * (N(2) - x) * mulAdd(rest_, rest_, N(1));  // which keeps its digits near 0
  }

  COMD_INLINE N value() const { return root_ * root_; }
  /// The derivative over the value. Where that is 0, it is some finite number.
  COMD_INLINE N logSlope() const {
    return N(8) * rest_ * rest_ * rest_ * reciprocal(greater(root_, N(1e-20)));
  }

 private:
  N rest_, root_;
};

/// C = across/along.
template <class N>
struct Ellipse {
  N projection, across, along;

  COMD_INLINE Ellipse(const Bond<N>& bond, const Bond<N>& third)
      : projection(inner(bond.separation, third.separation)),
        across(negMulAdd(projection, projection, bond.squared * third.squared)),
        along(projection * (bond.squared - projection)) {}

  COMD_INLINE MaskOf<N> exists() const { return N(0) < along; }
  COMD_INLINE MaskOf<N> isBelow(N c) const { return exists() && across < c * along; }
};

template <class Real>
struct Screening {
  /// Cmin and 1/(Cmax − Cmin), at [(i·n + j)·n + k].
  const Real* limits = nullptr;
  int speciesCount = 1;
  Real largestC = 0;
  Real stretch = 1;  // no third atom counts whose r² is more than so many times the bond's
  Real cutoff = 0, inverseFade = 0;

  /// Whether any of `thirds` blocks the bond. It may miss one that is just at Cmin.
  template <class Around, class N>
  COMD_INLINE MaskOf<N> blocks(const Around& around, const SlotList<N>& thirds,
                               const Bond<N>& bond) const {
    MaskOf<N> blocked = N(cutoff * cutoff) <= bond.squared;
    for (int row = 0; row < thirds.size && anyLane(!blocked); ++row) {
      const Bond<N> third = around.bond(thirds.rows[row]);
      blocked = blocked || Ellipse(bond, third).isBelow(limitsOf(around, bond, third)[0]);
    }
    return blocked;
  }

  /// It leaves `notes` of the atoms that screen, for `differentiate`.
  template <class Around, class N>
  COMD_INLINE N of(const Around& around, const SlotList<N>& thirds, const Bond<N>& bond, N r,
                   Rows<N> notes) const {
    N product = fade(r).value();
    forEachThird(
        around, thirds, bond, {notes, Memo<N>::mostBatches, false},
        [&](const Bond<N>&, const Factor<N>& factor) { product = product * factor.step.value(); });
    return product;
  }

  /// `share` is S·∂E/∂S. The third atoms get their forces, and it returns what S adds to (∂E/∂r)/r.
  template <class Around, class Forces, class N>
  COMD_INLINE N differentiate(const Around& around, const SlotList<N>& thirds, const Bond<N>& bond,
                              const Roots<N>& r, Rows<N> notes, N share, Forces& forces) const {
    N radial = N(0) - share * fade(r.root).logSlope() * N(inverseFade) * r.inverse;
    forEachThird(around, thirds, bond, {notes, Memo<N>::mostBatches, true},
                 [&](const Bond<N>& third, const Factor<N>& factor) {
                   // C depends on the triangle's squared sides, through p = (ij² + ik² − jk²)/2.
                   const N p = factor.projection, c = factor.c;
                   const N scale = share * factor.step.logSlope() * factor.slopeOverAlong;
                   const N byProjection = negMulAdd(c, bond.squared - p - p, N(-2) * p);
                   radial = mulAdd(
                       scale, mulAdd(N(2), negMulAdd(c, p, third.squared), byProjection), radial);
                   forces.screen(bond, third, scale * mulAdd(N(2), bond.squared, byProjection),
                                 N(0) - scale * byProjection);
                 });
    return radial;
  }

 private:
  template <class N>
  struct Factor {
    SmoothStep<N> step;
    N c, projection;
    N slopeOverAlong;  // of the step's argument with C
  };

  template <class N>
  COMD_INLINE SmoothStep<N> fade(N r) const {
    return SmoothStep((N(cutoff) - r) * N(inverseFade));
  }

  template <class Around, class N>
  COMD_INLINE std::array<N, 2> limitsOf(const Around& around, const Bond<N>& bond,
                                        const Bond<N>& third) const {
    if (speciesCount == 1) return inAllLanes<2, N>(limits);
    const IndexOf<N> count(speciesCount);
    return lookUp<2>(limits, (around.species() * count + bond.species()) * count + third.species());
  }

  template <class Around, class N, class Visitor>
  COMD_INLINE void forEachThird(const Around& around, const SlotList<N>& thirds,
                                const Bond<N>& bond, const Memo<N>& memo,
                                const Visitor& visit) const {
    const auto mayScreen = [&](const Bond<N>& third) {
      return Ellipse(bond, third).isBelow(N(largestC));
    };
    around.forEachWhere(
        thirds, mayScreen,
        [&](const Bond<N>& third) {
          const Ellipse ellipse(bond, third);
          const auto [least, inverseWidth] = limitsOf(around, bond, third);
          const N inverse = zeroUnless(ellipse.exists(), reciprocal(ellipse.along));
          const N c = ellipse.across * inverse;
          const SmoothStep step(either(ellipse.exists(), (c - least) * inverseWidth, N(1)));
          visit(third, Factor<N>{step, c, ellipse.projection, inverse * inverseWidth});
        },
        memo);
  }
};

}  // namespace comd
