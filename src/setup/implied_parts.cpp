#include "setup/implied_parts.hpp"

#include "parts/edits/swap.hpp"
#include "parts/fixes/deform.hpp"
#include "parts/fixes/langevin.hpp"
#include "parts/fixes/nose_hoover.hpp"
#include "parts/fixes/temperature_csvr.hpp"

namespace comd {
namespace {

/// Its steps count from 0.
Schedule targetOf(const Settings& settings) {
  if (!settings.ramp) return settings.targetTemperature;
  const auto& [temperature, first, steps] = *settings.ramp;
  return Schedule::ramp(settings.targetTemperature, temperature, static_cast<double>(first),
                        static_cast<double>(first + steps), true);
}

template <class Thermostat>
std::unique_ptr<Thermostat> thermostatOf(const Settings& settings) {
  auto thermostat = std::make_unique<Thermostat>();
  thermostat->name = "--thermostat " + settings.thermostat;
  thermostat->temperature = targetOf(settings);
  thermostat->damping = settings.damping;
  return thermostat;
}

std::unique_ptr<Part> chainsOf(const Settings& settings) {
  auto chains = thermostatOf<fixes::NoseHoover>(settings);
  if (const auto& control = settings.pressureControl) {
    for (int k = 0; k < componentCount; ++k) {
      if (control->yields[k]) chains->load.pressure[k] = k < 3 ? control->pressure : 0;
      chains->pressureDamping[k] = control->damping;
    }
    chains->load.tied = control->tiedAxes();
  }
  return chains;
}

std::unique_ptr<Part> deformOf(const System& system) {
  auto deform = std::make_unique<fixes::Deform>();
  deform->name = "--strain-rate";
  deform->firstTime = system.settings.straining->firstTime;
  deform->firstCell = system.settings.straining->firstCell;
  for (int k = 0; k < componentCount; ++k) {
    if (const double rate = system.settings.straining->rate[k]; rate != 0) deform->rate[k] = rate;
  }
  return deform;
}

/// Its counts go on, whatever has changed.
std::unique_ptr<Part> swapOf(const Settings& settings, const Parts& before) {
  auto swap = std::make_unique<edits::Swap>();
  swap->name = "--swap";
  swap->elements = settings.swap;
  swap->every = settings.swapEvery;
  swap->trials = settings.swapTrials;
  if (settings.swapTemperature) swap->temperature = *settings.swapTemperature;
  if (!before.empty() && before.back()->name == swap->name) swap->takeStateOf(*before.back());
  return swap;
}

Parts fixesImpliedBy(const System& system) {
  const Settings& settings = system.settings;
  const bool chains = settings.thermostat == noseHoover;
  if (settings.minimize || !(chains || needsOf(settings.parts, false).hasFixes)) return {};
  if (settings.pressureControl && !chains) {
    throw InputError(
        "beside fixes, --pressure needs --thermostat nose-hoover; or add a barostat as a fix");
  }
  Parts implied;
  if (chains) {
    implied.push_back(chainsOf(settings));
  } else if (settings.thermostat == "langevin") {
    implied.push_back(thermostatOf<fixes::Langevin>(settings));
  } else if (settings.thermostat == "csvr") {
    implied.push_back(thermostatOf<fixes::TemperatureCsvr>(settings));
  } else if (settings.thermostat != Settings{}.thermostat) {
    throw InputError("--thermostat {} cannot be combined with fixes", settings.thermostat);
  }
  if (settings.straining) implied.push_back(deformOf(system));
  return implied;
}

}  // namespace

bool implyParts(System& system) {
  Parts& parts = system.settings.parts;
  const auto others =
      std::stable_partition(parts.begin(), parts.end(), std::mem_fn(&Part::isImplied));
  const Parts before(parts.begin(), others);
  parts.erase(parts.begin(), others);

  Parts implied = fixesImpliedBy(system);
  if (!system.settings.swap.empty()) implied.push_back(swapOf(system.settings, before));
  for (auto& part : implied) {
    for (const auto& old : before) {
      if (system.keepsBox() && old->hasParametersOf(*part)) part = old;
    }
  }
  parts.insert(parts.begin(), implied.begin(), implied.end());
  return implied == before;
}

}  // namespace comd
