#include "physics/steering.hpp"

#include <fmt/core.h>

#include "physics/random.hpp"
#include "physics/units.hpp"

namespace comd {
namespace {

/// Per eV/Å³, as for a bulk modulus of 100 GPa. It sets how fast the box yields, and not how far.
constexpr double compressibility = units::gigapascals / 100;
constexpr double largestJump = 0.02;  // of a strain component, at one turn of the barostat

bool isMultiple(std::int64_t step, std::int64_t every) { return every > 0 && step % every == 0; }

/// The part of `tensor` that the cell can follow.
Triangle yielding(const PressureControl& control, Triangle tensor) {
  for (int k = 0; k < componentCount; ++k) {
    if (!control.yields[k]) tensor[k] = 0;
  }
  return withTies(tensor, control.tiedAxes());
}

/// Of the free edges, per fs: how an isotropic solid would follow the strained ones.
Triangle poissonRate(const PressureControl& control, const Straining& straining, const Box& box) {
  double stretching = 0;
  int freeAxes = 0;
  for (int k = 0; k < 3; ++k) {
    stretching += 1e-3 * straining.rate[k] * straining.firstCell[k] / box.cell()[k];
    if (control.yields[k] || !box.periodic()[k]) freeAxes += 1;
  }
  const double ratio = control.poissonRatio / (freeAxes > 1 ? 1 : 1 - control.poissonRatio);
  return yielding(control, {{-1, -1, -1}, {}}) * (ratio * stretching);
}

/// Each strained component is set from the cell that the straining began with, so that rounding
/// does not add up.
Triangle strainedAt(Triangle cell, const Straining& straining, double time) {
  const Triangle& first = straining.firstCell;
  const Triangle strain = straining.rate * (1e-3 * (time - straining.firstTime));
  for (const int k : {0, 1, 2, 5, 3, 4}) {  // a shear in xy moves xz too
    if (straining.rate[k] == 0) continue;
    const int row = rowOf(k), column = columnOf(k);
    const double unstrained = k < 3 ? first[k] : first[k] * cell[row] / first[row];
    Triangle change;
    change[k] = (unstrained + strain[k] * first[column] - cell[k]) / cell[column];
    cell = cell + times(change, cell);
  }
  return cell;
}

}  // namespace

ThermalMotion::ThermalMotion(const Motion& motion, const DegreesOfFreedom& dof)
    : flow(dof.holdsAny() ? Vec3{} : motion.velocity()),
      degrees(static_cast<double>(dof.degrees()) - (dof.holdsAny() ? 0 : 3)),
      kinetic(motion.kinetic.value() - 0.5 * motion.mass.value() * dot(flow, flow)) {}

double ThermalMotion::temperature() const {
  return degrees > 0 && kinetic > 0 ? 2 * kinetic / (degrees * units::boltzmann) : 0;
}

void BarostatLag::add(const StepPlan& plan) {
  if (!plan.excess) return;
  sum = sum + *plan.excess;
  variance += std::fmin(plan.excessNoise * plan.excessNoise, 1e100);  // checkpoints hold no inf
  turns += 1;
}

Triangle withTies(Triangle tensor, const Axes& tied) {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) sum += tied[axis] ? tensor[axis] : 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (tied[axis]) tensor[axis] = sum / (tied.x + tied.y + tied.z);
  }
  return tensor;
}

Triangle forceOnCell(const PressureControl& control, const Triangle& inner, double volume) {
  const double outer = control.pressure / units::gigapascals * volume;
  const Triangle uneven = control.deviation * (volume / units::gigapascals);
  return yielding(control, inner - Triangle{{outer, outer, outer}, {}} - uneven);
}

Triangle strained(const Triangle& cell, const Triangle& strain) {
  return times(
      {{exponential(strain[0]), exponential(strain[1]), exponential(strain[2])}, strain.tilt},
      cell);
}

std::int64_t Steering::intervalWithin(double time, double timeStep, std::int64_t most) {
  while (most > 1 && (cycle % most != 0 || static_cast<double>(most) * timeStep > time)) --most;
  return most;
}

Steering::Steering(const Settings& settings, const DegreesOfFreedom& dof, std::int64_t motionEvery)
    : settings_(settings),

      dof_(dof),
      motionEvery_(settings.maxMove ? 1 : motionEvery) {
  if (settings.pressureControl)
    barostatEvery_ =
        intervalWithin(settings.pressureControl->damping / 20, settings.timeStep, cycle);
}

bool Steering::readsMotion(std::int64_t step) const { return isMultiple(step, motionEvery_); }

bool Steering::yields(std::int64_t step) const { return isMultiple(step, barostatEvery_); }

/// The work done on the box is the strain times the mean of the virial before it and after it.
bool Steering::readsVirial(std::int64_t step) const {
  return yields(step) || yields(step - 1) || (settings_.straining && isMultiple(step, cycle));
}

std::int64_t Steering::quietSteps(std::int64_t step) const {
  const auto& ramp = settings_.ramp;
  if (settings_.straining || (ramp && step < ramp->firstStep + ramp->steps)) return 0;
  if (motionEvery_ == 0 && barostatEvery_ == 0) return INT64_MAX;
  std::int64_t quiet = 0;
  while (!readsMotion(step + quiet) && !readsVirial(step + quiet)) ++quiet;
  return quiet;
}

StepPlan Steering::plan(std::int64_t step, double time, const Box& box,
                        const Readings& readings) const {
  const std::optional<Motion>& motion = readings.motion;
  const double timeStep =
      motion ? timeStepFor(motion->fastestSquared, motion->hardestSquared) : settings_.timeStep;
  StepPlan plan{timeStep, settings_.temperatureAt(step), box, readings};
  const bool barostatActs = yields(step) && readings.virial;
  if (!barostatActs && !settings_.straining) return plan;
  Triangle cell = box.cell();
  if (barostatActs) cell = strained(cell, barostatStrain(step, plan));
  if (settings_.straining) cell = strainedAt(cell, *settings_.straining, time + plan.timeStep);
  plan.box = reshaped(box, cell, plan.temperature);
  return plan;
}

/// The time in which v·t + a·t²/2 reaches the longest move.
double Steering::timeStepFor(double squared, double hardestSquared) const {
  if (!settings_.maxMove) return settings_.timeStep;
  const double move = *settings_.maxMove;
  const double push = 2 * std::sqrt(hardestSquared) * move;
  return lesser(settings_.timeStep, 2 * move / (std::sqrt(squared) + std::sqrt(squared + push)));
}

/// Stochastic cell rescaling (Bernetti and Bussi, 2020): the strain makes a Brownian motion in the
/// free energy of the box, so it samples the NPT ensemble. The mean of this turn's noise and the
/// next one's takes out the first-order error of the finite jumps (Leimkuhler and Matthews, 2013).
Triangle Steering::barostatStrain(std::int64_t step, StepPlan& plan) const {
  const PressureControl& control = *settings_.pressureControl;
  const double kT = units::boltzmann * plan.temperature;
  Triangle inner = plan.readings.virial.value_or(Triangle{}) * -1;
  for (int axis = 0; axis < 3; ++axis)  // the atoms as an ideal gas, and the box as one more
    inner[axis] += static_cast<double>(dof_.free[axis] + 1) * kT;
  Triangle noise;
  for (const std::int64_t turn : {step, step + barostatEvery_}) {
    StepStream stream(StepStream::barostat, turn, settings_.noiseKey());
    for (int k = 0; k < componentCount; ++k) noise[k] += gaussian(stream) / 2;
  }
  const double mobility = compressibility / (3 * product<double>(control.firstCell.diagonal)) *
                          static_cast<double>(barostatEvery_) * plan.timeStep / control.damping;
  const Triangle force = forceOnCell(control, inner, plan.box.volume());
  const double spread = std::sqrt(2 * kT * mobility);
  plan.excess = force * (units::gigapascals / plan.box.volume());
  plan.excessNoise = spread / mobility * units::gigapascals / plan.box.volume();
  Triangle strain = force * mobility + yielding(control, noise) * spread;
  if (settings_.straining && control.poissonRatio != 0) {
    strain = strain + poissonRate(control, *settings_.straining, plan.box) *
                          (static_cast<double>(barostatEvery_) * plan.timeStep);
  }
  for (int k = 0; k < componentCount; ++k)
    strain[k] = std::clamp(strain[k], -largestJump, largestJump);
  return strain;
}

Box Steering::reshaped(const Box& box, const Triangle& cell, double temperature) const {
  constexpr double leastVolume = 2;  // Å³ an atom: a sixth of copper's
  const auto atoms = static_cast<double>(dof_.atoms);
  const double volume = product<double>(cell.diagonal);
  for (int k = 0; k < componentCount; ++k) {
    if (k < 3 && box.periodic()[k] && !(cell[k] >= Box::shortestEdge)) {
      throw BoxLost(fmt::format("the box has collapsed: it is under {} Angstrom long in {}",
                                Box::shortestEdge, componentNames[k]));
    }
    if (!(std::abs(cell[k]) <= Box::longestEdge)) {
      throw BoxLost(fmt::format("the box has exploded: it passes {:g} Angstroms in {}",
                                Box::longestEdge, componentNames[k]));
    }
  }
  if (box.periodic() == allAxes && volume < leastVolume * atoms) {
    throw BoxLost(
        fmt::format("the box has collapsed, to under {} cubic Angstroms an atom", leastVolume));
  }
  if (const auto& control = settings_.pressureControl) {
    // The barostat must have swollen the volume for each atom. It has not where it only makes up
    // for a squeezed edge, or where a stretched one has done it.
    double yielded = 1;
    for (int k = 0; k < 3; ++k) yielded *= control->yields[k] ? cell[k] / control->firstCell[k] : 1;
    const double growth = std::min(yielded, volume / product<double>(control->firstCell.diagonal));
    const double asGas =
        (atoms + 10) * units::boltzmann * temperature * units::gigapascals / volume;
    // Only a positive pressure holds a vapour, and it does so near the ideal gas's volume.
    if (growth > 4 && (control->pressure <= 0 || control->pressure > 10 * asGas)) {
      throw BoxLost(
          fmt::format("the box has exploded, to {:.0f} times its volume for each atom: the "
                      "material has torn or boiled at {} GPa",
                      growth, control->pressure));
    }
  }
  return box.reshaped(cell, settings_.precision);
}

}  // namespace comd
