#include "setup/stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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
  MethodSettings& method = system.settings.method;
  const MethodSettings& saved = system.saved;
  if (!config.finalTemperature) {
    if (config.targetTemperature) method.ramp.reset();
    return;
  }
  const bool goesOn = method.ramp && method.ramp->temperature == config.finalTemperature &&
                      method.ramp->steps == config.rampSteps.value_or(method.ramp->steps) &&
                      method.temperature == saved.temperature;
  if (goesOn) return;
  if (method.ramp && !config.targetTemperature)
    method.temperature = saved.temperatureAt(system.initial.step);
  method.ramp = {*config.finalTemperature, system.initial.step,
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
  straining.firstTime =
      system.initial.clock.timeAt(system.initial.step, system.settings.method.timeStep);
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
  const MethodSettings &method = system.settings.method, &saved = system.saved;
  if (!method.straining) {
    control.damping = usualPressureDamping;
    control.poissonRatio = 0;
  } else if (method.straining != saved.straining || !saved.pressureControl ||
             control.yields != saved.pressureControl->yields) {
    control.damping = dampingToFollow(*method.straining, control);
    control.poissonRatio = 0.4;  // an elastic metal has about 1/3, and a flowing one 1/2
  }
  if (!method.minimize)
    control.damping = std::max(control.damping, shortestDampingInSteps * method.timeStep);
}

void settlePressureControl(PressureControl& control, System& system, const Config& config) {
  const MethodSettings& method = system.settings.method;
  if (control.couple.empty()) control.couple = method.straining ? "aniso" : "iso";
  const bool listed =
      control.couple != "iso" && control.couple != "aniso" && control.couple != "tri";
  if (listed) requireUpright(system, "--couple");
  for (int k = 0; k < componentCount; ++k) {
    const bool strained = method.straining && method.straining->rate[k] != 0;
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
  if (control != system.saved.pressureControl) control.firstCell = system.box.cell();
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
  MethodSettings& method = system.settings.method;
  system.steps = config.steps.value_or(method.minimize ? 10'000 : 100);
  settleRamp(system, config);
  if (method.straining) settleStraining(*method.straining, system);
  if (method.pressureControl) settlePressureControl(*method.pressureControl, system, config);
  if (method.minimize) system.initial.temperature.reset();
  system.initial.removesRigidMotion = config.stopDrift;
  if (method.minimize != system.saved.minimize ||
      method.pressureControl != system.saved.pressureControl)
    system.initial.descent.reset();
  if (method.straining != system.saved.straining ||
      method.pressureControl != system.saved.pressureControl)
    system.initial.lag = {};
  for (const Layer& layer : config.freeze) {
    if (std::ranges::count(system.frozen, layer.text) == 0) system.frozen.push_back(layer.text);
  }
}

}  // namespace comd
