#include "setup/stage_start.hpp"

#include "setup/added_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/device.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

/// A shear moves one edge along another, so it needs both.
bool isPeriodic(const Box& box, int component) {
  return box.periodic()[rowOf(component)] && box.periodic()[columnOf(component)];
}

void requireUpright(const System& system, const char* flag) {
  if (!system.orientation.turns()) return;
  throw InputError(
      "{} names axes, but the cell is rotated: turn it so that a lies along x and b "
      "in the xy plane",
      flag);
}

void settleRamp(System& system, const Config& config) {
  Settings& settings = system.settings;
  const Settings& earlier = system.earlier();
  if (!config.finalTemperature) {
    if (config.targetTemperature) settings.ramp.reset();
    return;
  }
  const bool goesOn = settings.ramp && settings.ramp->temperature == config.finalTemperature &&
                      settings.ramp->steps == config.rampSteps.value_or(settings.ramp->steps) &&
                      settings.targetTemperature == earlier.targetTemperature;
  if (goesOn) return;
  if (settings.ramp && !config.targetTemperature)
    settings.targetTemperature = earlier.temperatureAt(system.initial.step);
  settings.ramp = {*config.finalTemperature, system.initial.step,
                   config.rampSteps.value_or(system.steps)};
}

void settleStraining(Straining& straining, const System& system) {
  requireUpright(system, "--strain-rate");
  for (int k = 0; k < componentCount; ++k) {
    if (straining.rate[k] != 0 && !isPeriodic(system.box, k))
      throw InputError("--strain-rate {}: the box is open there, so it has no grip on the atoms",
                       componentNames[k]);
  }
  if (straining.firstCell != Triangle{}) return;
  straining.firstCell = system.box.cell();
  straining.firstTime = system.initial.clock.timeAt(system.initial.step, system.settings.timeStep);
}

/// The pressure lags by about 300 GPa times the damping time times the rate at which it has to
/// drive an edge. Poisson's ratio takes away most of that rate.
double dampingToFollow(const Straining& straining, const PressureControl& control) {
  constexpr double longest = 50;         // fs
  constexpr double strainBehind = 5e-4;  // of a free edge
  double rate = 0, freeEdges = 0;        // per fs
  for (int k = 0; k < componentCount; ++k) {
    rate += 1e-3 * std::abs(straining.rate[k]);
    if (k < 3 && control.yields[k]) freeEdges += 1;
  }
  return std::min(longest, std::round(strainBehind * std::max(freeEdges, 1.0) / rate));
}

/// For a damping that was never given. A strain that simply goes on keeps the one that it has.
void chooseDamping(PressureControl& control, const System& system) {
  const Settings &settings = system.settings, &earlier = system.earlier();
  if (!settings.straining || settings.thermostat == noseHoover) {  // whose box has inertia
    control.damping = usualPressureDamping;
    control.poissonRatio = 0;
  } else if (settings.straining != earlier.straining || !earlier.pressureControl ||
             control.yields != earlier.pressureControl->yields) {
    control.damping = dampingToFollow(*settings.straining, control);
    control.poissonRatio = 0.4;  // an elastic metal has about 1/3, and a flowing one 1/2
  }
  if (!settings.minimize)
    control.damping = std::max(control.damping, shortestDampingInSteps * settings.timeStep);
}

void settlePressureControl(PressureControl& control, System& system, const Config& config) {
  const Settings& settings = system.settings;
  if (control.couple.empty()) control.couple = settings.straining ? "aniso" : "iso";
  const bool listed =
      control.couple != "iso" && control.couple != "aniso" && control.couple != "tri";
  if (listed) requireUpright(system, "--couple");
  for (int k = 0; k < componentCount; ++k) {
    const bool strained = settings.straining && settings.straining->rate[k] != 0;
    const bool free = isPeriodic(system.box, k) && !strained;
    const bool named = ("," + control.couple + ",").find(fmt::format(",{},", componentNames[k])) !=
                       std::string::npos;
    if (named && !free && config.couple) {
      throw InputError("--couple {}: {} is {}, so it cannot yield to the pressure", control.couple,
                       componentNames[k], strained ? "strained" : "open");
    }
    control.yields[k] = free && (listed ? named : k < 3 || control.couple == "tri");
  }
  if (control.yields == TriangleOf<bool>{})
    throw InputError("--pressure has nothing to act on: every axis is open or strained");
  if (control.yields.diagonal == Axes{}) {
    system.warnings.push_back(fmt::format(
        "--couple {} lets only the tilt {} yield, and no edge follows the pressure: --couple x,y "
        "frees those two edges, and iso ties all free edges together",
        control.couple, fmt::join(namesOf(control.yields), ",")));
  }
  if (system.settings.pressureDampingGiven) {
    control.poissonRatio = 0;
  } else {
    chooseDamping(control, system);
  }
  if (control != system.earlier().pressureControl) control.firstCell = system.box.cell();
}

/// Takes up the step, the time and the controls where `before` left them.
void carryOn(System& system, const CheckpointHeader& before) {
  Settings& settings = system.settings;
  system.initial.step = before.step;
  system.initial.clock = before.timeOrigin;
  system.initial.lag = before.lag;
  if (settings.timeStep != before.settings.timeStep)
    system.initial.clock = {before.step,
                            before.timeOrigin.timeAt(before.step, before.settings.timeStep)};
  const bool sameCell = system.box.cell() == before.box.cell();
  if (settings.straining && !sameCell) settings.straining->firstCell = {};
  // The barostat goes by the volume that it began with, which says nothing of another sample.
  auto& control = settings.pressureControl;
  if (control && !(sameCell && system.atomCount == static_cast<double>(before.atomCount))) {
    const double growth = system.box.volume() / product<double>(control->firstCell.diagonal);
    if (growth > 1.5 || growth < 1 / 1.5) control->firstCell = system.box.cell();
  }
}

}  // namespace

std::vector<std::string> namesOf(const TriangleOf<bool>& components) {
  std::vector<std::string> names;
  for (int k = 0; k < componentCount; ++k) {
    if (components[k]) names.emplace_back(componentNames[k]);
  }
  return names;
}

std::string nameOf(const Axes& periodic) {
  return periodic == Axes{} ? "none" : fmt::format("{}", fmt::join(namesOf({periodic, {}}), ""));
}

void settleStage(System& system, const Config& config) {
  Settings& settings = system.settings;
  if (system.before) carryOn(system, *system.before);
  system.steps = config.steps.value_or(settings.minimize ? 10'000 : 100);
  settleRamp(system, config);
  if (settings.straining) settleStraining(*settings.straining, system);
  if (settings.pressureControl) settlePressureControl(*settings.pressureControl, system, config);
  if (settings.minimize) system.initial.temperature.reset();
  system.initial.removesRigidMotion = config.stopDrift;
  settleParts(system);
  if (settings.minimize != system.earlier().minimize ||
      settings.minimizer != system.earlier().minimizer ||
      settings.pressureControl != system.earlier().pressureControl)
    system.initial.descent.reset();
  if (settings.straining != system.earlier().straining ||
      settings.pressureControl != system.earlier().pressureControl)
    system.initial.lag = {};
  for (const Layer& layer : config.freeze.layers) {
    if (std::ranges::count(system.frozen, layer.text) == 0) system.frozen.push_back(layer.text);
  }
  // A minimisation keeps its seed for the stage that follows.
  const bool isRandom = system.initial.temperature || config.displacement > 0 ||
                        settings.damping > 0 || settings.minimize || settings.needs.changesElements;
  if (config.seed.value_or(0) != 0 && config.seed != system.earlier().seed && !isRandom) {
    system.warnings.emplace_back(
        "--seed has no effect: the velocities come from a file, and there is no thermostat");
  }
  constexpr double thickestSkin = 5;  // Å; more would only be slower, and upset coarse coordinates
  system.skin =
      settings.skin ? std::min(*settings.skin * system.potential.cutoff, thickestSkin) : usualSkin;
}

}  // namespace comd
