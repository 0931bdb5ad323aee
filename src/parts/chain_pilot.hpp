// A Nosé–Hoover thermostat that a GPU runs by itself, in a batch of steps
// (engine/step_control.hpp). Its tape is the same at every step but for two factors, so one thread
// can stand in for the host:
//
//   all atoms    read: the closing kick on a copy, and then the kinetic energy
//   one thread   steer: the chain's second half of the last step, and its first half of this one
//   all atoms    act: the closing kick, both factors, the opening kick and the drift
//
// The audits hold it to fixes/nose_hoover.hpp, bit for bit.
#pragma once

#include "parts/actions.hpp"
#include "parts/chain.hpp"

namespace comd {

struct ChainPilot {
  static constexpr int links = 3, mostSteps = 65;

  std::uint32_t group;  // its bit, or 0 for all atoms
  Axes axes;
  Kick closing, opening;
  Drift drift;
  ReadHeat heat;
  double timeStep, damping, keeps, degrees;  // see Chain::Bath
  std::array<double, mostSteps + 1> kT;      // at each step, from the one that the batch starts at

  std::array<double, links> frictions, accelerations;
  int taken = 0;
  double lastRead = 0, kinetic = 0;  // eV: before and after both factors
  std::array<Scale, 2> scales{};

  COMD_INLINE bool has(const Atom& atom) const {
    return (atom.columns.groupsOf(atom.index) & group) == group;
  }

  COMD_INLINE double read(Atom& atom) const {
    const bool counts = has(atom);
    closing(atom);
    return zeroUnless(counts, heat(atom)[2]);
  }

  COMD_INLINE void steer(double found) {
    auto xi = frictions, drives = accelerations;  // copies, which one thread reaches far sooner
    const std::array<double, 2> targets{kT[taken], kT[taken + 1]};
    std::array<double, 2> factors{};
    double energy = found;
    for (int half = 0; half < 2; ++half) {
      const Chain::Bath bath = Chain::Bath::ofAtoms(targets[half], degrees, damping, keeps);
      factors[half] = Chain::advance(xi.data(), drives.data(), links, energy, bath, timeStep);
      energy *= factors[half] * factors[half];
    }
    frictions = xi;
    accelerations = drives;
    scales = {Scale::along(axes, factors[0], {}), Scale::along(axes, factors[1], {})};
    lastRead = found;
    kinetic = energy;
    taken += 1;
  }

  COMD_INLINE void act(Atom& atom) const {
    if (!has(atom)) return;
    closing(atom);
    scales[0](atom);
    scales[1](atom);
    opening(atom);
    drift(atom);
  }
};

}  // namespace comd
