#include "setup/chosen_settings.hpp"

#include <algorithm>

#include "methods/catalog/catalog.hpp"
#include "physics/potential.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr double defaultDamping = 100;  // fs

struct Given {
  const char* flag;
  bool is;
};

void refuseAny(std::initializer_list<Given> settings, const char* reason) {
  for (const auto& [flag, is] : settings) {
    if (is) throw InputError("{} {}", flag, reason);
  }
}

/// Dynamics and minimisation share only the seed and the time step: each is a stage of its own.
void chooseKind(MethodSettings& method, const Config& config) {
  const std::initializer_list<Given> ofDynamics{
      {"--thermostat", config.method.has_value()},
      {"--damping", config.damping.has_value()},
      {"--target-temp", config.targetTemperature.has_value()},
      {"--final-temp", config.finalTemperature.has_value()},
      {"--pressure-damping", config.pressureDamping.has_value()},
      {"--strain-rate", config.strainRate.has_value()},
      {"--max-move", config.maxMove.has_value()},
      {"--stop-drift", config.stopDrift},
      {"-D (--dt)", config.timeStep.has_value()},
      {"-T (--temp)",
       config.temperature.value_or(0) > 0 || (config.temperature && !config.minimize)}};
  if (config.minimize)
    refuseAny(ofDynamics,
              "cannot be combined with --minimize, which takes no time steps and leaves the atoms "
              "at rest");
  const bool minimizes =
      config.minimize || (method.minimize && std::ranges::none_of(ofDynamics, &Given::is));
  if (minimizes != method.minimize.has_value())
    method = {.timeStep = method.timeStep, .seed = method.seed, .stateKey = method.stateKey};
  if (!minimizes) {
    return refuseAny({{"--force-tolerance", config.forceTolerance.has_value()},
                      {"--stress-tolerance", config.stressTolerance.has_value()}},
                     "needs --minimize");
  }
  const Tolerances before = method.minimize.value_or(Tolerances{});
  method.minimize = {config.forceTolerance.value_or(before.force),
                     config.stressTolerance.value_or(before.stress)};
}

void choosePressureControl(MethodSettings& method, const Config& config) {
  if (config.method == MethodSettings{}.key && config.pressure.value_or(std::nullopt)) {
    throw InputError(
        "--pressure cannot be combined with --thermostat none: the barostat samples a "
        "temperature, and needs a thermostat to hold it");
  }
  if (config.method == MethodSettings{}.key || (config.pressure && !*config.pressure))
    method.pressureControl.reset();
  if (const std::optional<double> pressure = config.pressure.value_or(std::nullopt)) {
    if (!method.pressureControl)
      method.pressureControl = {.damping = usualPressureDamping, .couple = ""};
    method.pressureControl->pressure = *pressure;
  }
  if (!method.pressureControl) {
    return refuseAny({{"--couple", config.couple.has_value()},
                      {"--pressure-damping", config.pressureDamping.has_value()},
                      {"--stress-tolerance", config.stressTolerance.has_value()}},
                     "needs --pressure");
  }
  method.pressureControl->damping =
      config.pressureDamping.value_or(method.pressureControl->damping);
  method.pressureControl->couple = config.couple.value_or(method.pressureControl->couple);
}

void chooseThermostat(MethodSettings& method, const Config& config) {
  const bool heldTemperature = methodCatalog().at(method.key).holdsTemperature;
  method.key = config.method.value_or(method.key);
  if (!methodCatalog().contains(method.key)) throw InputError("there is no method {}", method.key);
  if (method.pressureControl && !method.minimize && method.key == MethodSettings{}.key)
    method.key = "csvr";

  if (!methodCatalog().at(method.key).holdsTemperature) {
    refuseAny({{"--damping", config.damping.has_value()},
               {"--target-temp", config.targetTemperature.has_value()},
               {"--final-temp", config.finalTemperature.has_value()}},
              "needs --thermostat langevin or csvr");
    method.damping = method.temperature = 0;
    method.ramp.reset();
    return;
  }
  if (!heldTemperature) {
    if ((config.handover || !config.restart.empty()) && !config.targetTemperature &&
        !config.temperature) {
      throw InputError("{} was made without a thermostat: give --target-temp too",
                       config.handover ? "the stage before" : config.restart);
    }
    method.damping = defaultDamping;
    method.temperature = config.initialTemperature();
  }
  method.damping = config.damping.value_or(method.damping);
  method.temperature = config.targetTemperature.value_or(method.temperature);
}

MethodSettings chosenMethod(MethodSettings method, const Config& config) {
  chooseKind(method, config);
  method.timeStep = config.timeStep.value_or(method.timeStep);
  method.seed = config.seed.value_or(method.seed);
  if (config.maxMove) method.maxMove = *config.maxMove > 0 ? config.maxMove : std::nullopt;
  if (config.strainRate == Triangle{}) {
    method.straining.reset();
  } else if (config.strainRate &&
             (!method.straining || method.straining->rate != config.strainRate)) {
    method.straining = {.rate = *config.strainRate};
  }
  choosePressureControl(method, config);
  chooseThermostat(method, config);
  refuseAny({{"--ramp-steps", config.rampSteps && !config.finalTemperature}}, "needs --final-temp");
  return method;
}

}  // namespace

Settings chosenSettings(Settings settings, const Config& config) {
  settings.eam = settings.eam || config.eam;
  settings.pair = config.pair.value_or(settings.pair);
  if (!pairPotentials().contains(settings.pair))
    throw InputError("there is no pair potential {}", settings.pair);
  settings.potDir = config.potDir.value_or(settings.potDir);
  settings.potName = config.potName.value_or(settings.potName);
  if (!config.elements.empty()) settings.elements = config.elements;
  for (const auto& [element, mass] : config.masses) settings.masses[element] = mass;
  settings.convention = config.convention.value_or(settings.convention);
  settings.precision = config.precision.value_or(settings.precision);
  settings.method = chosenMethod(settings.method, config);
  const MethodSettings& method = settings.method;
  settings.pressureDampingGiven = method.pressureControl && !method.minimize &&
                                  (settings.pressureDampingGiven || config.pressureDamping);
  if (settings.pressureDampingGiven &&
      method.pressureControl->damping < shortestDampingInSteps * method.timeStep)
    throw InputError("--pressure-damping must be at least ten time steps, or the box would ring");
  settings.stress = settings.stress || config.stress || settings.method.changesBox();
  settings.msd = settings.msd || config.msd;
  settings.trails = settings.trails || settings.msd || config.unwraps ||
                    config.dumpColumns.value_or(DumpColumns{}).unwrapped;
  return settings;
}

}  // namespace comd
