// The settings are taken apart by structured bindings, so a new member does not compile until it
// has been given its place here.
#include "setup/job_identity.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "formats/builtin_potentials.hpp"
#include "formats/potential_file.hpp"
#include "setup/stage.hpp"

namespace comd {
namespace {

class Differences {
 public:
  JobIdentity job;

  template <class Value>
  void add(const char* flag, const Value& value) {
    job[flag] = fmt::format("{}", value);
  }
  template <class Value, class Usual>
  void addUnless(const char* flag, const Value& value, const Usual& usual) {
    if (value != usual) add(flag, value);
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

std::string listOf(const std::vector<std::string>& items) {
  return fmt::format("{}", fmt::join(items, ","));
}

void addMethod(Differences& found, const MethodSettings& method) {
  const MethodSettings usual;
  // The state's key follows from the atoms.
  const auto& [key, timeStep, damping, temperature, seed, stateKey, ramp, control, straining,
               maxMove, minimize] = method;
  found.addUnless("thermostat", key, usual.key);
  found.addUnless("dt", timeStep, usual.timeStep);
  found.addUnless("seed", seed, usual.seed);
  if (damping > 0) {
    found.add("damping", damping);
    found.add("target-temp", temperature);
  }
  if (ramp) {
    found.add("final-temp", ramp->temperature);
    found.add("ramp-steps", ramp->steps);
  }
  if (control) {
    const auto& [pressure, pressureDamping, couple, yields, firstCell, poissonRatio] = *control;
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
  if (maxMove) found.add("max-move", *maxMove);
  if (minimize) {
    found.add("minimize", true);
    found.add("force-tolerance", minimize->force);
    if (control) found.add("stress-tolerance", minimize->stress);
  }
}

void addSettings(Differences& found, const System& system) {
  const Settings usual;
  // The potential has the elements and masses. The last four change no atom's motion.
  const auto& [eam, pair, potDir, potName, elements, masses, convention, precision, method,
               pressureDampingGiven, stress, msd, trails] = system.settings;
  if (!eam) found.add("pair", pair);
  if (eam && system.potential.fingerprint != usualPotential().fingerprint)
    found.add("potName", potName);
  if (eam) found.addUnless("convention", nameOf(convention), nameOf(usual.convention));
  found.addUnless("precision", nameOf(precision), nameOf(usual.precision));
  const auto massesOf = [](const Potential& potential) {
    std::vector<std::string> each;
    for (const Element& element : potential.elements)
      each.push_back(fmt::format("{}={}", element.name, element.mass));
    return listOf(each);
  };
  found.addUnless("mass", massesOf(system.potential), massesOf(usualPotential()));
  addMethod(found, method);
}

void addAtoms(Differences& found, const System& system, const Config& config) {
  // Those that are not used here follow from the source of the atoms.
  const auto& [atomCount, step, crystal, atoms, temperature, displacement, clock, held, descent,
               lag, removesRigidMotion, hasOrigins] = system.initial;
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
  if (config.release && !crystal) layers.insert(layers.begin(), "none");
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
  return nlohmann::json(job).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

}  // namespace comd
