// The records are taken apart by structured bindings, so a new member does not compile until it has
// been given its place here.
#include "setup/job_identity.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "formats/builtin_potentials.hpp"
#include "formats/potential_file.hpp"
#include "setup/stage_start.hpp"

namespace comd {
namespace {

std::string listOf(const std::vector<std::string>& items) {
  return fmt::format("{}", fmt::join(items, ","));
}

class Differences {
 public:
  JobIdentity job;

  template <class Value>
  void add(const char* flag, const Value& value) {
    job[flag] = fmt::format("{}", value);
  }
  void add(const char* flag, const Names& names) { job[flag] = listOf(names); }
  template <class Value, class Usual>
  void addUnless(const char* flag, const Value& value, const Usual& usual) {
    if (value != usual) add(flag, value);
  }
  template <class Value>
  void addUnless(const char* flag, const std::optional<Value>& value,
                 const std::optional<Value>& usual) {
    if (value && value != usual) add(flag, *value);
  }
};

const Potential& usualPotential() {
  static const Potential copper = [] {
    const Settings usual;
    return eamPotential(parseEamFile(builtinPotential(usual.potName), usual.potName),
                        usual.convention);
  }();
  return copper;
}

/// Each setting that bears on the motion, unless it has its default.
template <Scope scope>
void addSetting(Differences& found, const char* flag, const auto& value, const auto& usual) {
  if constexpr (scope == Scope::dynamics || scope == Scope::minimizing ||
                scope == Scope::eitherKind || scope == Scope::anyStage)
    found.addUnless(flag, value, usual);
}

void addMethod(Differences& found, const Settings& settings) {
  const Settings usual;
#define SETTING(Type, name, initial, scope, key, read, letter, flag, ...) \
  addSetting<Scope::scope>(found, flag, settings.name, usual.name);
#include "settings/expand.inc"
  if (settings.damping > 0) found.add("target-temp", settings.targetTemperature);
  const auto& [ramp, control, straining, minimize] =
      std::tie(settings.ramp, settings.pressureControl, settings.straining, settings.minimize);
  if (ramp) {
    found.add("final-temp", ramp->temperature);
    found.add("ramp-steps", ramp->steps);
  }
  if (control) {
    const auto& [pressure, pressureDamping, couple, yields, firstCell, poissonRatio, tied,
                 deviation, largestStrain] = *control;
    found.add("pressure", pressure);
    found.add("couple", couple);
    if (!minimize) found.add("pressure-damping", pressureDamping);
    found.addUnless("poisson-ratio", poissonRatio, 0);
  }
  if (straining) {
    std::vector<std::string> rates;
    for (int k = 0; k < componentCount; ++k) {
      if (straining->rate[k] != 0)
        rates.push_back(fmt::format("{}={}", componentNames[k], straining->rate[k]));
    }
    found.add("strain-rate", listOf(rates));
  }

  if (minimize) {
    found.add("minimize", true);
    found.add("force-tolerance", minimize->force);
    if (control) found.add("stress-tolerance", minimize->stress);
  }
}

void addSettings(Differences& found, const System& system) {
  const Settings usual;
  const Settings& settings = system.settings;
  if (!settings.eam && settings.pairTerms.empty()) found.add("pair", settings.pair);
  found.addUnless("pair-terms", textOf(settings.pairTerms), "");
  found.addUnless("meam-elements", listOf(settings.meamElements), "");
  if (settings.eam && system.potential.fingerprint != usualPotential().fingerprint)
    found.add("potName", settings.potName);
  if (settings.eam)
    found.addUnless("convention", nameOf(settings.convention), nameOf(usual.convention));
  found.addUnless("precision", nameOf(settings.precision), nameOf(usual.precision));
  const auto massesOf = [](const Potential& potential) {
    std::vector<std::string> each;
    for (const Element& element : potential.elements)
      each.push_back(fmt::format("{}={}", element.name, element.mass));
    return listOf(each);
  };
  found.addUnless("mass", massesOf(system.potential), massesOf(usualPotential()));
  addMethod(found, settings);
}

void addAtoms(Differences& found, const System& system, const Config& config) {
  // Those that are not used here follow from the source of the atoms.
  const auto& [atomCount, step, crystal, atoms, keepsAtoms, removed, freeze, checksum, temperature,
               displacement, clock, held, descent, lag, removesRigidMotion, hasOrigins, corner,
               outline, fixesGoOn] = system.initial;
  if (crystal) {
    found.addUnless("lattice", nameOf(crystal->lattice), nameOf(Lattice::fcc));
    found.addUnless("lat", crystal->cellSize.x, usualPotential().elements[0].latticeConstant);
    std::vector<std::string> parts;
    for (const auto& [element, fraction] : config.composition)
      parts.push_back(fmt::format("{}={}", element, fraction));
    if (system.potential.elements.size() > 1) found.addUnless("composition", listOf(parts), "");
  } else {
    found.add(config.restart.empty() ? "structure" : "restart", system.atomSource);
  }
  if (config.velocityUnit) found.add("velocity-unit", nameOf(*config.velocityUnit));
  found.addUnless("vacuum", config.vacuum, 0);
  found.addUnless("periodic", nameOf(system.box.periodic()), nameOf(allAxes));
  std::vector<std::string> layers = system.frozen;
  if (config.freeze.release && !crystal) layers.insert(layers.begin(), "none");
  found.addUnless("freeze", listOf(layers), "");
  if (temperature && (!crystal || temperature != Config{}.initialTemperature()))
    found.add("temp", *temperature);
  found.addUnless("delta", displacement, 0);
  found.addUnless("stop-drift", removesRigidMotion, false);
}

}  // namespace

JobIdentity identityOf(const System& system, const Config& config) {
  Differences found;
  addSettings(found, system);
  addAtoms(found, system, config);
  found.addUnless("nSteps", system.steps, BundledFigures::step);
  return found.job;
}

std::string textOf(const JobIdentity& job) {
  return nlohmann::ordered_json(job).dump(-1, ' ', true,
                                          nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace comd
