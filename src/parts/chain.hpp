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

struct Chain {
  std::vector<double> frictions;      // ξ, per fs
  std::vector<double> accelerations;  // of those, without the friction of the next link

  struct Bath {
    double kT;                   // eV
    double degrees;              // n
    double firstMass, linkMass;  // Q, in eV·fs²
    double keeps;                // the share of each friction that drag leaves in half a step
  };

  void start(std::size_t links, const Bath& bath) {
    frictions.resize(links);
    accelerations.resize(links);
    for (std::size_t link = 1; link < links; ++link) accelerations[link] = drive(link, bath);
  }

  /// Takes half a step, and returns the factor on the velocities whose kinetic energy that is.
  double advance(double kinetic, const Bath& bath, double timeStep) {
    const int links = static_cast<int>(frictions.size());
    if (links == 0 || !(bath.firstMass > 0)) return 1;
    const auto first = [&](double energy) {
      return (2 * energy - bath.degrees * bath.kT) / bath.firstMass;
    };
    const auto quarterStep = [&](int link, double keeps) {
      const double braked = link + 1 < links ? exponential(-timeStep / 8 * frictions[link + 1]) : 1;
      frictions[link] =
          (frictions[link] * braked + accelerations[link] * (timeStep / 4)) * keeps * braked;
    };
    accelerations[0] = first(kinetic);
    for (int link = links - 1; link >= 0; --link) quarterStep(link, bath.keeps);
    const double factor = exponential(-timeStep / 2 * frictions[0]);
    for (int link = 0; link < links; ++link) {
      accelerations[link] = link == 0 ? first(kinetic * factor * factor) : drive(link, bath);
      quarterStep(link, 1);
    }
    return factor;
  }

 private:
  double drive(std::size_t link, const Bath& bath) const {
    const double mass = link == 1 ? bath.firstMass : bath.linkMass;
    return (mass * frictions[link - 1] * frictions[link - 1] - bath.kT) / bath.linkMass;
  }
};

}  // namespace comd
