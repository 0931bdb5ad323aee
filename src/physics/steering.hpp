// What steers a run: the length of the next step, the thermostat's target and the shape of the box.
// Each is a function of the step's number and of exact sums over the atoms, so neither the ranks,
// nor the rows that are printed, nor a restart can change it.
#pragma once

#include <optional>
#include <stdexcept>

#include "physics/box.hpp"
#include "physics/exact_sums.hpp"
#include "settings/settings.hpp"

namespace comd {

/// Of the atoms' free axes, at a whole step.
struct Motion {
  WideSum kinetic;  // eV
  Triple<WideSum> momentum;
  WideSum mass;
  double fastestSquared = 0, hardestSquared = 0;  // of any velocity, and any acceleration

  COMD_INLINE void add(double atomMass, const Vec3& v, const Vec3& acceleration = {}) {
    merge({WideSum(0.5 * atomMass * dot(v, v)),
           {WideSum(atomMass * v.x), WideSum(atomMass * v.y), WideSum(atomMass * v.z)},
           WideSum(atomMass),
           dot(v, v),
           dot(acceleration, acceleration)});
  }
  COMD_INLINE void merge(const Motion& other) {
    kinetic += other.kinetic;
    for (int axis = 0; axis < 3; ++axis) momentum[axis] += other.momentum[axis];
    mass += other.mass;
    fastestSquared = greater(fastestSquared, other.fastestSquared);
    hardestSquared = greater(hardestSquared, other.hardestSquared);
  }
  /// Of the centre of mass.
  Vec3 velocity() const {
    return {momentum.x.value() / mass.value(), momentum.y.value() / mass.value(),
            momentum.z.value() / mass.value()};
  }
};

/// How many atoms there are, and how many of them may move along each axis.
struct DegreesOfFreedom {
  std::uint64_t atoms = 0;
  Triple<std::uint64_t> free;

  std::uint64_t degrees() const { return free.x + free.y + free.z; }
  bool holdsAny() const { return degrees() < 3 * atoms; }
};

/// The motion about the centre of mass. Held atoms take up momentum, so with any of those it is all
/// of the motion.
struct ThermalMotion {
  Vec3 flow;       // Å/fs
  double degrees;  // of freedom
  double kinetic;  // eV

  ThermalMotion(const Motion& motion, const DegreesOfFreedom& dof);
  /// In K.
  double temperature() const;
};

/// What was read off the atoms before a step. Most steps read nothing.
struct Readings {
  std::optional<Motion> motion;
  std::optional<Triangle> virial;  // dE/dstrain, eV
};

/// What one step does.
struct StepPlan {
  double timeStep = 0;     // fs
  double temperature = 0;  // K
  Box box;                 // which the atoms are taken to before they are kicked
  Readings readings;
  /// At a turn of the barostat: the pressure above its target, in GPa, where the cell yields.
  std::optional<Triangle> excess;
  /// The excess that would move the box as far as the turn's noise does.
  double excessNoise = 0;
};

/// How far the pressure has been from its target, over the turns of a barostat under one strain.
struct BarostatLag {
  Triangle sum;         // GPa
  double variance = 0;  // of that sum, from the barostat's own noise
  std::int64_t turns = 0;

  void add(const StepPlan& plan);
};

/// The box has collapsed or exploded.
struct BoxLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The diagonal has its mean along the axes that are tied.
Triangle withTies(Triangle tensor, const Axes& tied);

/// The force on each component of the strain, in eV: zero where the cell does not yield. `inner` is
/// the volume times the atoms' own pressure.
Triangle forceOnCell(const PressureControl& control, const Triangle& inner, double volume);
/// With the diagonal of `strain` taken as logarithms.
Triangle strained(const Triangle& cell, const Triangle& strain);

class Steering {
 public:
  /// Whatever does not act at every step acts at a divisor of this.
  static constexpr std::int64_t cycle = 20;
  /// The most steps, up to `most`, that divide the cycle and take no longer than `time`.
  static std::int64_t intervalWithin(double time, double timeStep, std::int64_t most);

  /// The method wants the motion read at multiples of `motionEvery`, unless that is 0.
  Steering(const Settings& settings, const DegreesOfFreedom& dof, std::int64_t motionEvery);

  bool readsMotion(std::int64_t step) const;
  bool readsVirial(std::int64_t step) const;
  /// Whether the barostat acts at that step.
  bool yields(std::int64_t step) const;
  /// How many steps from this one on read nothing, and have one and the same plan.
  std::int64_t quietSteps(std::int64_t step) const;

  /// For the largest squares of any velocity and of any acceleration.
  double timeStepFor(double squared, double hardestSquared) const;
  /// Throws BoxLost.
  StepPlan plan(std::int64_t step, double time, const Box& box, const Readings& readings) const;
  /// Throws BoxLost. `temperature` says how far a vapour may expand.
  Box reshaped(const Box& box, const Triangle& cell, double temperature) const;

 private:
  /// Also fills in the plan's excess.
  Triangle barostatStrain(std::int64_t step, StepPlan& plan) const;

  const Settings& settings_;

  DegreesOfFreedom dof_;
  std::int64_t motionEvery_;
  std::int64_t barostatEvery_ = 0;
};

}  // namespace comd
