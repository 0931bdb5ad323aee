// MEAM's embedding energy. The neighbours give an atom a plain density ρ₀, and three more from the
// moments of order 1 to 3 (see multipoles.hpp). These raise or lower the density that it feels:
//
//   Γ = Σ_l t_l·(ρ_l/ρ₀)²,   ρ = ρ₀·G(Γ)/ρ_ref,   F = A·Ec·ρ·ln ρ.
//
// ρ_ref makes ρ = 1 in the element's own crystal. All of this is in double, once for each atom.
#pragma once

#include <array>

#include "physics/elementary.hpp"

namespace comd {

using ByOrder = std::array<double, 3>;  // for l = 1, 2 and 3

/// Where an atom's t_l come from: LAMMPS's `ialloy`.
enum class Averaging {
  byDensity,  // Σ t·a₀ / Σ a₀ over its neighbours
  bySquares,  // Σ t·a₀ / Σ t²·a₀, and each a_l carries its own t_l
  none        // they are its element's
};

struct ValueAndSlope {
  double value, slope;
};

struct MeamEmbedding {
  double scale = 0;  // A·Ec, in eV
  ByOrder t{};
  int form = 0;           // of G: the library's `ibar`
  double sharpness = 99;  // of the square root's tail: `gsmooth_factor`
  bool isLinearBelowZero = false;
  double reference = 1;
  /// The (ρ_l/ρ₀)² of the element's own crystal, if ρ_ref follows the atom's mean t and so has a
  /// further factor G(Σ t_l·shape_l).
  ByOrder shape{};

  COMD_INLINE ValueAndSlope angularFactor(double gamma) const {
    if (form == 1) {
      const double g = quickExponential(gamma / 2);
      return {g, g / 2};
    }
    if (form == 3) {
      const double g = 2 / (1 + quickExponential(-gamma));
      return {g, g * (2 - g) / 2};
    }
    // The root of 1 + Γ. Form −5 keeps the sign; the others go over into a power before Γ = −1.
    const double joint = -sharpness / (sharpness + 1);
    if (form != -5 && gamma < joint) {
      const double g =
          std::sqrt(quickExponential(sharpness * logarithm(joint / gamma)) / (sharpness + 1));
      return {g, -sharpness * g / (2 * gamma)};
    }
    const double root = std::sqrt(magnitude(1 + gamma));
    return {gamma < -1 ? -root : root, 0.5 / root};
  }

  COMD_INLINE ValueAndSlope energyAt(double rho) const {
    if (rho > 1e-300) {
      const double log = logarithm(rho);
      return {scale * rho * log, scale * (1 + log)};
    }
    return isLinearBelowZero ? ValueAndSlope{-scale * rho, -scale} : ValueAndSlope{0, 0};
  }

  struct Result {
    double energy, density;
    double byPlain;    // ∂F/∂ρ₀, at fixed ρ_l
    ByOrder bySquare;  // ρ₀·∂F/∂(ρ_l²)
    ByOrder byWeight;  // (∂F/∂t_l)/ρ₀
  };

  /// `squares` are the (ρ_l/ρ₀)², and `weights` the t_l that this atom has.
  COMD_INLINE Result operator()(double plain, const ByOrder& squares,
                                const ByOrder& weights) const {
    const auto sumOf = [&](const ByOrder& terms) {
      return weights[0] * terms[0] + weights[1] * terms[1] + weights[2] * terms[2];
    };
    const double gamma = sumOf(squares);
    const ValueAndSlope g = angularFactor(gamma);
    const ValueAndSlope ofCrystal =
        sumOf(shape) != 0 ? angularFactor(sumOf(shape)) : ValueAndSlope{1, 0.5};
    const double perPlain = 1 / (reference * ofCrystal.value);
    const double rho = plain * g.value * perPlain;
    const ValueAndSlope f = energyAt(rho);
    const double byGamma = f.slope * perPlain * g.slope;  // over ρ₀
    const double byCrystal = f.slope * perPlain * g.value * ofCrystal.slope / ofCrystal.value;
    Result result{f.value, rho, f.slope * perPlain * g.value - 2 * gamma * byGamma, {}, {}};
    COMD_UNROLL
    for (int l = 0; l < 3; ++l) {
      result.bySquare[l] = byGamma * weights[l];
      result.byWeight[l] = byGamma * squares[l] - byCrystal * shape[l];
    }
    return result;
  }
};

}  // namespace comd
