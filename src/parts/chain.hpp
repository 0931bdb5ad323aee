// A Nosé–Hoover chain (Martyna, Klein and Tuckerman, 1992). Its first link is a friction that grows
// while some kinetic energy K is above its target, and each further link does the same to the one
// before it:
//
//   Q₁·dξ₁/dt = 2K − n·kT − Q₁·ξ₁·ξ₂,     Qⱼ·dξⱼ/dt = Qⱼ₋₁·ξⱼ₋₁² − kT − Qⱼ·ξⱼ·ξⱼ₊₁
//
// It is advanced by the symmetric splitting of Martyna, Tuckerman, Tobias and Klein (1996).
#pragma once

#include <vector>

#include "physics/elementary.hpp"

namespace comd {

/// e^x for the small x of a fraction of a step. It has no division, which one thread of a GPU would
/// wait long for.
COMD_INLINE double exponentialOfSmall(double x) {
  if (!isWithin(x, 0.05)) [[unlikely]]
    return exponential(x);
  const double tail = 1.0 / 720 + x * (1.0 / 5040 + x * (1.0 / 40320 + x * (1.0 / 362880)));
  return 1 + x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24 + x * (1.0 / 120 + x * tail)))));
}

struct Chain {
  std::vector<double> frictions;      // ξ, per fs
  std::vector<double> accelerations;  // of those, without the friction of the next link

  struct Bath {
    double kT;                   // eV
    double degrees;              // n
    double firstMass, linkMass;  // Q, in eV·fs²
    double keeps;                // the share of each friction that drag leaves in half a step

    /// `damping` is about the time in which their temperature swings once, over 2π.
    COMD_INLINE static Bath ofAtoms(double kT, double degrees, double damping, double keeps) {
      const double mass = kT * damping * damping;
      return {kT, degrees, degrees * mass, mass, keeps};
    }
  };

  void start(std::size_t links, const Bath& bath) {
    frictions.resize(links);
    accelerations.resize(links);
    for (std::size_t link = 1; link < links; ++link)
      accelerations[link] = drive(frictions.data(), link, bath);
  }

  /// Takes half a step, and returns the factor on the velocities whose kinetic energy that is.
  double advance(double kinetic, const Bath& bath, double timeStep) {
    return advance(frictions.data(), accelerations.data(), static_cast<int>(frictions.size()),
                   kinetic, bath, timeStep);
  }

  COMD_INLINE static double advance(double* frictions, double* accelerations, int links,
                                    double kinetic, const Bath& bath, double timeStep) {
    if (links == 0 || !(bath.firstMass > 0)) return 1;
    const auto first = [&](double energy) {
      return (2 * energy - bath.degrees * bath.kT) / bath.firstMass;
    };
    const auto quarterStep = [&](int link, double keeps) {
      const double braked =
          link + 1 < links ? exponentialOfSmall(-timeStep / 8 * frictions[link + 1]) : 1;
      frictions[link] =
          (frictions[link] * braked + accelerations[link] * (timeStep / 4)) * keeps * braked;
    };
    accelerations[0] = first(kinetic);
    for (int link = links - 1; link >= 0; --link) quarterStep(link, bath.keeps);
    const double factor = exponentialOfSmall(-timeStep / 2 * frictions[0]);
    for (int link = 0; link < links; ++link) {
      accelerations[link] =
          link == 0 ? first(kinetic * factor * factor) : drive(frictions, link, bath);
      quarterStep(link, 1);
    }
    return factor;
  }

 private:
  COMD_INLINE static double drive(const double* frictions, std::size_t link, const Bath& bath) {
    const double mass = link == 1 ? bath.firstMass : bath.linkMass;
    return (mass * frictions[link - 1] * frictions[link - 1] - bath.kT) / bath.linkMass;
  }
};

}  // namespace comd
