// How the atoms and the box are moved. methods/ has the methods themselves.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/hash.hpp"
#include "support/triangle.hpp"

namespace comd {

/// The step and time from which the present time step counts. A restart keeps it, so that its times
/// are rounded as those of an unbroken run.
struct TimeOrigin {
  std::int64_t step = 0;
  double time = 0;  // fs

  double timeAt(std::int64_t later, double timeStep) const {
    return time + static_cast<double>(later - step) * timeStep;
  }
};

/// The thermostat's target goes to this temperature in a straight line, and stays there.
struct Ramp {
  double temperature = 0;  // K
  std::int64_t firstStep = 0, steps = 0;

  bool operator==(const Ramp&) const = default;
};

/// A pressure from outside, to which some components of the cell yield.
struct PressureControl {
  double pressure = 0;  // GPa
  double damping = 0;   // fs
  std::string couple;   // as it was given
  TriangleOf<bool> yields;
  Triangle firstCell;
  /// Unless it is 0, the free edges follow a strain by this ratio without waiting for the pressure
  /// to drive them. The barostat then has only the remainder to make up.
  double poissonRatio = 0;

  bool operator==(const PressureControl&) const = default;
};

inline constexpr double usualPressureDamping = 1000;  // fs
/// Of a barostat's damping time. With a shorter one the box would ring.
inline constexpr double shortestDampingInSteps = 10;

struct Straining {
  Triangle rate;  // engineering strain per ps
  Triangle firstCell;
  double firstTime = 0;  // fs

  bool operator==(const Straining&) const = default;
};

/// What ends a minimisation.
struct Tolerances {
  double force = 1e-4;   // eV/Å
  double stress = 1e-4;  // GPa

  bool operator==(const Tolerances&) const = default;
};

struct MethodSettings {
  std::string key = "none";  // of a file in methods/
  double timeStep = 1;       // fs; the longest, if there is a `maxMove`
  double damping = 0;        // fs; this and the next are 0 unless the method is a thermostat
  double temperature = 0;    // K
  std::uint64_t seed = 0;
  /// The checksum of the first state, if it came with velocities of its own. Runs that are chained
  /// through structure files all start at step 0, and would otherwise replay the same noise.
  std::uint64_t stateKey = 0;
  std::optional<Ramp> ramp;
  std::optional<PressureControl> pressureControl;
  std::optional<Straining> straining;
  std::optional<double> maxMove;       // Å in one step
  std::optional<Tolerances> minimize;  // in place of any dynamics

  std::uint64_t noiseKey() const { return scramble(seed) ^ stateKey; }
  bool changesBox() const { return pressureControl || straining; }
  /// Whether the run may need wide sums (see Ranges).
  bool meetsClosePairs() const { return maxMove || minimize; }
  /// The thermostat's target, in K.
  double temperatureAt(std::int64_t step) const {
    if (!ramp) return temperature;
    if (step >= ramp->firstStep + ramp->steps) return ramp->temperature;
    const double done =
        static_cast<double>(step - ramp->firstStep) / static_cast<double>(ramp->steps);
    return temperature + (ramp->temperature - temperature) * done;
  }
  bool operator==(const MethodSettings&) const = default;
};

}  // namespace comd
