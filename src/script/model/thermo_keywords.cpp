#include <numbers>

#include "script/model/evaluation.hpp"
#include "script/model/keywords.hpp"

namespace comd::script {
namespace {

using Keywords = std::map<std::string, Keyword>;

double volumeOf(const Model& model) {
  return model.specimen.cell().volume() / model.units.volume();
}
double timeOf(const Model& model) {
  return model.clock.origin.timeAt(model.step(), model.clock.timeStep) / model.units.time;
}
double potentialOf(Model& model) { return model.compute("thermo_pe").scalar(); }
double pairEnergyOf(Model& model) {
  return model.specimen.lastSimulation().now().potential / model.units.energy;
}
double pressureOf(Model& model) { return model.compute(model.thermo.pressure).scalar(); }
double kineticOf(Model& model) {
  const Warmth warmth = model.thermometer(model.thermo.temperature).warmth(false);
  return warmth.degrees > 0 ? warmth.kinetic / model.units.energy : 0;
}

/// What the thermostats have taken from the atoms.
double coupledEnergyOf(Model& model) {
  double energy = 0;
  for (const auto& fix : model.fixes) {
    if (fix->isCoupled) energy += fix->quantity.scalar();
  }
  return energy;
}

Values forcesOf(Model& model) {
  Values all;
  for (const char* name : {"fx", "fy", "fz"})
    std::ranges::copy(atomKeywords().at(name).read(model), std::back_inserter(all));
  return all;
}

double perSecond(Model& model, double amount) {
  const double seconds = model.span.stopwatch.seconds(model.ranks) - model.span.lastRowSeconds;
  return model.step() == model.span.first || seconds <= 0 ? 0 : amount / seconds;
}

void addTimes(Keywords& all) {
  constexpr unsigned counts = Keyword::whole | Keyword::ofStep;
  all["step"] = {"Step", counts, [](Model& model) { return model.step(); }};
  all["elapsed"] = {"Elapsed", counts,
                    [](Model& model) { return model.step() - model.span.first; }};
  all["elaplong"] = {"Elaplong", counts,
                     [](Model& model) { return model.step() - model.span.begin; }};
  all["dt"] = {"Dt", Keyword::ofStep,
               [](Model& model) { return model.clock.timeStep / model.units.time; }};
  all["time"] = {"Time", Keyword::ofStep, timeOf};
  all["cpu"] = {
      "CPU", 0, [](Model& model) {
        return model.step() == model.span.first ? 0 : model.span.stopwatch.seconds(model.ranks);
      }};
  all["tpcpu"] = {"T/CPU", 0, [](Model& model) {
                    return perSecond(model, timeOf(model) - model.span.lastRowTime);
                  }};
  all["spcpu"] = {"S/CPU", 0, [](Model& model) {
                    return perSecond(model,
                                     static_cast<double>(model.step() - model.span.lastRowStep));
                  }};
  all["cpuremain"] = {"CPULeft", 0, [](Model& model) {
                        const auto done = static_cast<double>(model.step() - model.span.first);
                        const auto left = static_cast<double>(model.span.last - model.step());
                        return done > 0 ? model.span.stopwatch.seconds(model.ranks) * left / done
                                        : 0;
                      }};
}

void addEnergies(Keywords& all) {
  const auto add = [&](const char* name, const char* heading, double (*read)(Model&)) {
    all[name] = {heading, Keyword::extensive, read};
  };
  add("pe", "PotEng", potentialOf);
  add("ke", "KinEng", kineticOf);
  add("etotal", "TotEng", [](Model& model) { return potentialOf(model) + kineticOf(model); });
  add("evdwl", "E_vdwl", pairEnergyOf);
  add("epair", "E_pair", pairEnergyOf);
  add("ecouple", "Ecouple", coupledEnergyOf);
  add("econserve", "Econserve",
      [](Model& model) { return potentialOf(model) + kineticOf(model) + coupledEnergyOf(model); });
  add("enthalpy", "Enthalpy", [](Model& model) {
    const double work = pressureOf(model) * model.units.pressure * model.specimen.cell().volume();
    return potentialOf(model) + kineticOf(model) + work / model.units.energy;
  });
  const auto nothing = [](Model& /*model*/) { return 0.0; };
  for (const std::string term : {"coul", "bond", "angle", "dihed", "mol", "long", "tail"})
    all["e" + term] = {"E_" + term, 0, nothing};
  all["eimp"] = {"E_impro", 0, nothing};
  for (const auto& [name, heading] : std::map<std::string, std::string>{{"bonds", "Bonds"},
                                                                        {"angles", "Angles"},
                                                                        {"dihedrals", "Diheds"},
                                                                        {"impropers", "Impros"},
                                                                        {"part", "Part"}})
    all[name] = {heading, Keyword::whole, nothing};
}

std::string capitalized(std::string name) {
  name[0] = static_cast<char>(std::toupper(name[0]));
  return name;
}

void addBox(Keywords& all) {
  const auto addLength = [&](const std::string& name, auto read) {
    all[name] = {capitalized(name), Keyword::ofBox,
                 [=](Model& model) { return read(model.specimen.cell()) / model.units.length; }};
  };
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = componentNames[axis];
    addLength("l" + name, [=](const Cell& cell) { return cell.edges()[axis]; });
    addLength(name + "lo", [=](const Cell& cell) { return cell.low[axis]; });
    addLength(name + "hi", [=](const Cell& cell) { return cell.high[axis]; });
    addLength(componentNames[3 + axis], [=](const Cell& cell) { return cell.tilt[axis]; });
    addLength(std::string("cell") + "abc"[axis], [=](const Cell& cell) {
      const Vec3 edge = columnsOf(cell.edges())[axis];
      return lengthOf(edge);
    });
    const std::string angle = std::array{"alpha", "beta", "gamma"}[axis];
    all["cell" + angle] = {"Cell" + capitalized(angle), Keyword::ofBox, [=](Model& model) {
                             const auto edges = columnsOf(model.specimen.cell().edges());
                             const Vec3 &a = edges[(axis + 1) % 3], &b = edges[(axis + 2) % 3];
                             return std::acos(dot(a, b) / std::sqrt(dot(a, a) * dot(b, b))) * 180 /
                                    std::numbers::pi;
                           }};
    all[name + "lat"] = {capitalized(name + "lat"), Keyword::ofStep,
                         [=](Model& model) { return model.spacing[axis]; }};
  }
  all["vol"] = {"Volume", Keyword::ofBox, volumeOf};
  all["density"] = {"Density", 0, [](Model& model) {
                      return *groupFunction(model, "mass", {"all"}) / volumeOf(model) /
                             model.units.density;
                    }};
}

Keywords allKeywords() {
  Keywords all;
  addTimes(all);
  addEnergies(all);
  addBox(all);
  all["atoms"] = {"Atoms", Keyword::whole | Keyword::ofCount,
                  [](Model& model) { return model.specimen.count(); }};
  all["temp"] = {"Temp", 0,
                 [](Model& model) { return model.thermometer(model.thermo.temperature).scalar(); }};
  all["press"] = {"Press", 0, pressureOf};
  for (int k = 0; k < componentCount; ++k) {
    const std::string name = "p" + tensorColumns[k];
    all[name] = {capitalized(name), 0,
                 [=](Model& model) { return model.compute(model.thermo.pressure).vector()[k]; }};
  }
  all["fmax"] = {"Fmax", 0, [](Model& model) {
                   double largest = 0;
                   for (const double force : forcesOf(model))
                     largest = std::max(largest, std::abs(force));
                   return model.ranks.max(largest);
                 }};
  all["fnorm"] = {"Fnorm", 0, [](Model& model) {
                    Values squares = forcesOf(model);
                    for (double& force : squares) force *= force;
                    return std::sqrt(exactSums(
                        squares, [](std::size_t /*k*/) { return 0; }, 1, model.ranks)[0]);
                  }};
  return all;
}

}  // namespace

const std::map<std::string, Keyword>& thermoKeywords() {
  static const Keywords all = allKeywords();
  return all;
}

double normOf(const Model& model) {
  const bool normalizes = model.thermo.normalizes.value_or(model.units.name == "lj");
  return normalizes ? std::max(1.0, static_cast<double>(model.specimen.count())) : 1;
}

}  // namespace comd::script
