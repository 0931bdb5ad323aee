#include "setup/chosen_settings.hpp"

#include "methods/catalog/catalog.hpp"
#include "parts/part.hpp"
#include "setup/contradictions.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr double defaultDamping = 100;  // fs
constexpr std::string_view noThermostat = "none";

struct Given {
  const char* flag;
  bool is;
};

template <class Error = InputError>
void refuseAny(std::initializer_list<Given> settings, const char* reason) {
  for (const auto& [flag, is] : settings) {
    if (is) throw Error("{} {}", flag, reason);
  }
}

/// Dynamics and minimisation share only the seed and the time step: each is a stage of its own.
void chooseKind(Settings& settings, const Config& config) {
  Names ofDynamics = config.labelsIn(Scope::dynamics);
  const bool minimizes = config.minimize.value_or(settings.minimize && ofDynamics.empty());
  if (minimizes && config.temperature == 0) std::erase(ofDynamics, "-T (--temp)");
  if (minimizes && !ofDynamics.empty()) {
    throw InputError(
        "{} cannot be combined with --minimize, which takes no time steps and leaves the atoms at "
        "rest",
        ofDynamics.front());
  }
  if (const Names labels = config.labelsIn(Scope::minimizing); !minimizes && !labels.empty())
    throw InputError("{} needs --minimize", labels.front());

  if (minimizes != settings.minimize.has_value()) {
    const Settings usual{.timeStep = settings.timeStep};
    for (const Scope scope : {Scope::dynamics, Scope::minimizing, Scope::eitherKind})
      copySettings(scope, usual, settings);
    settings.ramp.reset();
    settings.pressureControl.reset();
    settings.straining.reset();
    settings.minimize.reset();
  }
  const Tolerances before = settings.minimize.value_or(Tolerances{});
  if (minimizes)
    settings.minimize = {config.forceTolerance.value_or(before.force),
                         config.stressTolerance.value_or(before.stress)};
}

void chooseStraining(std::optional<Straining>& straining, const Config& config) {
  if (config.strainRate == Triangle{}) {
    straining.reset();
  } else if (config.strainRate && (!straining || straining->rate != config.strainRate)) {
    straining = {.rate = *config.strainRate};
  }
}

void choosePressure(std::optional<PressureControl>& control, const Config& config) {
  const std::optional<double> pressure = config.pressure.value_or(std::nullopt);
  if (config.thermostat == noThermostat && pressure) {
    throw InputError(
        "--pressure cannot be combined with --thermostat none: the barostat samples a "
        "temperature, and needs a thermostat to hold it");
  }
  if (config.thermostat == noThermostat || (config.pressure && !pressure)) control.reset();
  if (pressure && !control) control = {.damping = usualPressureDamping, .couple = ""};
  if (!control) {
    return refuseAny({{"--couple", config.couple.has_value()},
                      {"--pressure-damping", config.pressureDamping.has_value()},
                      {"--stress-tolerance", config.stressTolerance.has_value()}},
                     "needs --pressure");
  }
  control->pressure = pressure.value_or(control->pressure);
  control->damping = config.pressureDamping.value_or(control->damping);
  control->couple = config.couple.value_or(control->couple);
}

void chooseThermostat(Settings& settings, bool hadOne, const Config& config,
                      const std::string& origin) {
  if (settings.pressureControl && !settings.minimize && settings.thermostat == noThermostat)
    settings.thermostat = "csvr";
  if (!methodCatalog().at(settings.thermostat).holdsTemperature) {
    constexpr const char* reason = "needs --thermostat langevin or csvr, or nose-hoover";
    refuseAny({{"--damping", config.damping.has_value()}}, reason);
    refuseAny<UnmatchedTarget>({{"--target-temp", config.targetTemperature.has_value()}}, reason);
    refuseAny({{"--final-temp", config.finalTemperature.has_value()}}, reason);
    settings.damping = settings.targetTemperature = 0;
    settings.ramp.reset();
  } else if (!hadOne) {
    if (!origin.empty() && !config.targetTemperature && !config.temperature)
      throw UnmatchedTarget("{} was made without a thermostat: give --target-temp too", origin);
    settings.damping = config.damping.value_or(defaultDamping);
    settings.targetTemperature = config.targetTemperature.value_or(config.initialTemperature());
  }
  refuseAny({{"--ramp-steps", config.rampSteps && !config.finalTemperature}}, "needs --final-temp");
}

/// A file that is ended takes its interval, format and columns with it.
void endFiles(Settings& settings) {
  if (settings.checkpoint.empty()) settings.checkpointEvery = 0;
  if (!settings.dump.empty()) return;
  settings.dumpEvery = 0;
  settings.dumpFormat.reset();
  settings.dumpColumns.reset();
}

}  // namespace

Settings chosenSettings(const Settings& before, const Config& config, const std::string& origin) {
  config.requireValid();
  refuseContradictions(config, before);
  Settings settings = before;
  chooseKind(settings, config);
  const bool hadThermostat = methodCatalog().at(settings.thermostat).holdsTemperature;
  settings = withGiven(std::move(settings), config);
  settings.masses.insert(before.masses.begin(), before.masses.end());
  chooseStraining(settings.straining, config);
  choosePressure(settings.pressureControl, config);
  chooseThermostat(settings, hadThermostat, config, origin);
  if (settings.swap.empty()) {
    refuseAny({{"--swap-every", config.swapEvery.has_value()},
               {"--swap-trials", config.swapTrials.has_value()},
               {"--swap-temp", config.swapTemperature.value_or(std::nullopt).has_value()}},
              "needs --swap");
  }
  endFiles(settings);

  settings.pressureDampingGiven = settings.pressureControl && !settings.minimize &&
                                  (settings.pressureDampingGiven || config.pressureDamping);
  if (settings.pressureDampingGiven &&
      settings.pressureControl->damping < shortestDampingInSteps * settings.timeStep)
    throw InputError("--pressure-damping must be at least ten time steps, or the box would ring");
  settings.needs = needsOf(settings.parts, settings.minimize.has_value());
  settings.stress = settings.stress || settings.changesBox();
  settings.unwraps = settings.unwraps || settings.msd || config.unwraps || settings.needs.unwraps ||
                     settings.dumpColumns.value_or(DumpColumns{}).unwrapped;
  return settings;
}

}  // namespace comd
