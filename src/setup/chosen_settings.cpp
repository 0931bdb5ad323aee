#include "setup/chosen_settings.hpp"

#include "methods/catalog/catalog.hpp"
#include "physics/potential.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

constexpr double defaultDamping = 100;  // fs

MethodSettings chosenMethod(MethodSettings method, const Config& config) {
  const bool heldTemperature = methodCatalog().at(method.key).holdsTemperature;
  method.key = config.method.value_or(method.key);
  method.timeStep = config.timeStep.value_or(method.timeStep);
  method.seed = config.seed.value_or(method.seed);
  if (!methodCatalog().contains(method.key)) throw InputError("there is no method {}", method.key);

  if (!methodCatalog().at(method.key).holdsTemperature) {
    if (config.damping || config.targetTemperature)
      throw InputError("--damping and --target-temp need --thermostat langevin");
    method.damping = method.temperature = 0;
    return method;
  }
  if (!heldTemperature) {
    if (!config.restart.empty() && !config.targetTemperature)
      throw InputError("{} was made without a thermostat: give --target-temp too", config.restart);
    method.damping = defaultDamping;
    method.temperature = config.initialTemperature();
  }
  method.damping = config.damping.value_or(method.damping);
  method.temperature = config.targetTemperature.value_or(method.temperature);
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
  return settings;
}

}  // namespace comd
