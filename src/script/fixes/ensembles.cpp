// The fixes that hold a temperature or a pressure.
#include "parts/fixes/box_relax.hpp"
#include "parts/fixes/heat.hpp"
#include "parts/fixes/langevin.hpp"
#include "parts/fixes/nose_hoover.hpp"
#include "parts/fixes/pressure_berendsen.hpp"
#include "parts/fixes/temperature_berendsen.hpp"
#include "parts/fixes/temperature_csvr.hpp"
#include "parts/fixes/temperature_rescale.hpp"
#include "script/commands/commands.hpp"
#include "script/fixes/styles.hpp"
#include "script/model/schedules.hpp"

namespace comd::script {
namespace {

/// A first and a last temperature, or a variable and a number that is not used.
Schedule takeTemperatures(Model& model, Arguments& args) {
  const double unit = model.units.temperature;
  const std::string first = args.word("the first temperature");
  const double last = args.number("the last temperature");
  return first.starts_with("v_")
             ? scheduleOf(model, first, unit, unit)
             : rampOf(model, numberIn(first, "the first temperature") * unit, last * unit);
}

double takeDamping(const Model& model, Arguments& args) {
  return args.number("the damping time") * model.units.time;
}

/// The part goes by the fix's compute, which `fix_modify` may replace.
template <class Kind>
void followThermometer(Model& model, ScriptFix& fix, bool measuresAll) {
  onEachRun<Kind>(fix, [&model, &fix, measuresAll](Kind& part) {
    if (fix.temperature.empty()) return;
    part.thermometer = model.thermometer(fix.temperature).thermometer.value();
    if (part.thermometer.atoms == (measuresAll ? Selection{} : part.atoms))
      part.thermometer.atoms.reset();
  });
}

/// The computes ID_temp and ID_press, as LAMMPS makes them.
void addOwnComputes(Model& model, ScriptFix& fix, bool hasPressure) {
  defineCompute(model,
                {fix.temperature = fix.id + "_temp", hasPressure ? "all" : fix.group, "temp"});
  if (hasPressure) defineCompute(model, {fix.id + "_press", "all", "pressure", fix.temperature});
}

/// The keywords that all barostats share.
class LoadReader {
 public:
  /// With `ramps`, each pressure has a first value, a last one and a damping time.
  LoadReader(const Model& model, bool ramps) : model_(model), ramps_(ramps) {}

  Triangle damping{{1000, 1000, 1000}, {1000, 1000, 1000}};

  void take(Arguments& args) {
    for (const std::string together : {"iso", "aniso", "tri"}) {
      if (!args.take(together)) continue;
      takeTarget(args, 0);
      for (int k = 1; k < (together == "tri" ? componentCount : 3); ++k) {
        targets_.at(k) = k < 3 ? targets_[0] : Target{0, 0};
        damping[k] = damping[0];
      }
      tied_ = together == "iso" ? allAxes : Axes{};
    }
    for (int k = 0; k < componentCount; ++k) {
      if (args.take(componentNames[k])) takeTarget(args, k);
    }
    if (args.take("couple")) {
      const std::string axes = args.oneOf("coupling", {"none", "xyz", "xy", "yz", "xz"});
      for (int axis = 0; axis < 3; ++axis)
        tied_[axis] = axes.find(componentNames[axis]) != axes.npos;
    }
    if (args.take("nreset")) resets_ = args.integer("the number of steps") > 0;
    args.takeOnly("dilate", "all");
    for (int k = 3; k < componentCount; ++k) {
      if (args.take(std::string("scale") + componentNames[k])) scales_[k - 3] = args.yesOrNo();
    }
    args.passOver("flip");
  }

  /// By default, those that are zero now.
  Names steadyTilts() const {
    Names tilts;
    for (int k = 3; k < componentCount && model_.specimen.cell().isTriclinic; ++k) {
      if (!scales_[k - 3].value_or(model_.specimen.cell().edges()[k] != 0))
        tilts.emplace_back(componentNames[k]);
    }
    return tilts;
  }
  /// For a fix that has none.
  void requireNoSteadyTilt() const {
    for (int k = 0; k < 3; ++k) {
      if (scales_[k] == false && model_.specimen.cell().tilt[k] != 0 && !targets_[k + 3])
        throw Unsupported("scale{} no is supported only in npt and nph", componentNames[k + 3]);
    }
  }

  Load load() const {
    Load load{.tied = tied_};
    std::map<Target, Schedule> ramps;  // axes that are tied must have the very same one
    for (int k = 0; k < componentCount; ++k) {
      if (const auto& target = targets_.at(k))
        load.pressure[k] =
            ramps.try_emplace(*target, rampOf(model_, target->first, target->second)).first->second;
    }
    if (resets_ && ramps_ && ramps.size() > 1)
      throw Unsupported("nreset is supported only under one pressure on all sides");
    if (load.yields().tilt != Axes{} && !model_.specimen.cell().isTriclinic)
      throw InputError("only a triclinic box can be tilted");
    return load;
  }

 private:
  using Target = std::pair<double, double>;

  void takeTarget(Arguments& args, int k) {
    const double unit = model_.units.gigapascals(), first = args.number("a pressure") * unit;
    targets_.at(k) = {first, ramps_ ? args.number("the last pressure") * unit : first};
    if (ramps_) damping[k] = takeDamping(model_, args);
  }

  const Model& model_;
  bool ramps_, resets_ = false;
  std::array<std::optional<Target>, componentCount> targets_;
  Axes tied_;
  std::array<std::optional<bool>, 3> scales_;  // each tilt, with its edge
};

void noseHooverStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::NoseHoover>(model, fix);
  LoadReader reader(model, true);
  while (args.more()) {
    reader.take(args);
    if (args.take("temp")) {
      part.temperature = takeTemperatures(model, args);
      part.damping = takeDamping(model, args);
    }
    if (args.take("drag")) part.drag = args.number("the drag");
    if (args.take("tchain")) part.links = args.integer("the length of the chain", 1);
    if (args.take("pchain")) part.pressureLinks = args.integer("the length of the chain");
    if (args.take("mtk")) part.mtk = args.yesOrNo();
    args.takeOnly("tloop", "1");
    args.takeOnly("ploop", "1");
  }
  part.load = reader.load();
  part.pressureDamping = reader.damping;
  part.steadyTilts = reader.steadyTilts();
  args.done();
  const bool hasPressure = part.load.isGiven();
  if (part.temperature.has_value() != (fix.style != "nph") || hasPressure != (fix.style != "nvt"))
    throw InputError("nvt takes a temperature, nph a pressure, and npt both");
  addOwnComputes(model, fix, hasPressure);
  followThermometer<fixes::NoseHoover>(model, fix, hasPressure);
  offerEnergyTaken(model, fix);
  fix.isCoupled = true;
}

void langevinStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::Langevin>(model, fix);
  part.temperature = takeTemperatures(model, args);
  part.damping = takeDamping(model, args);
  part.seed = args.integer("the seed", 1);
  while (args.more()) {
    if (args.take("zero")) part.zero = args.yesOrNo();
    if (args.take("tally")) fix.isCoupled = args.yesOrNo();
    for (const char* keyword : {"gjf", "omega", "angmom"}) args.takeOnly(keyword, "no");
  }
  followThermometer<fixes::Langevin>(model, fix, false);
  fix.quantity.scalar = [] { return 0.0; };
  fix.startsAnew = true;  // and so does its tally
  if (fix.isCoupled) offerEnergyTaken(model, fix);
}

void completeRescaler(Model& model, Arguments& args, ScriptFix& fix) {
  args.done();
  addOwnComputes(model, fix, false);
  followThermometer<Rescaler>(model, fix, false);
  offerEnergyTaken(model, fix);
  fix.isCoupled = true;
}

void tempRescaleStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::TemperatureRescale>(model, fix);
  part.every = args.integer("the number of steps", 1);
  part.temperature = takeTemperatures(model, args);
  part.window = args.number("the window") * model.units.temperature;
  part.fraction = args.number("the fraction");
  completeRescaler(model, args, fix);
}

void tempBerendsenStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::TemperatureBerendsen>(model, fix);
  part.temperature = takeTemperatures(model, args);
  part.damping = takeDamping(model, args);
  completeRescaler(model, args, fix);
}

void tempCsvrStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::TemperatureCsvr>(model, fix);
  part.temperature = takeTemperatures(model, args);
  part.damping = takeDamping(model, args);
  part.seed = args.integer("the seed", 1);
  completeRescaler(model, args, fix);
}

void heatStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::Heat>(model, fix);
  const double unit = model.units.energy / model.units.time;
  part.every = args.integer("the number of steps", 1);
  part.power = scheduleOf(model, args.word("the power"), unit, unit);
  takeRegion(model, args, part);
}

void pressBerendsenStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::PressureBerendsen>(model, fix);
  LoadReader reader(model, true);
  double modulus = 10;
  while (args.more()) {
    reader.take(args);
    if (args.take("modulus")) modulus = args.number("the modulus");
  }
  reader.requireNoSteadyTilt();
  part.atoms = {};
  part.load = reader.load();
  part.modulus = modulus * model.units.gigapascals();
  std::optional<double> damping;
  for (int axis = 0; axis < 3; ++axis) {
    if (part.load.pressure[axis] &&
        std::exchange(damping, reader.damping[axis]).value_or(reader.damping[axis]) !=
            reader.damping[axis])
      throw Unsupported("press/berendsen is supported with one damping time for all axes");
  }
  part.damping = damping.value_or(0);
  args.done();
  addOwnComputes(model, fix, true);
  followThermometer<fixes::PressureBerendsen>(model, fix, true);
}

/// `vmax` only bounds the strides of LAMMPS's line search.
void boxRelaxStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::BoxRelax>(model, fix);
  LoadReader reader(model, false);
  while (args.more()) {
    reader.take(args);
    args.passOver("vmax");
  }
  reader.requireNoSteadyTilt();
  part.atoms = {};
  part.load = reader.load();
  args.done();
  addOwnComputes(model, fix, true);
  const auto firstVolume = std::make_shared<double>(model.specimen.cell().volume());
  onEachRun<Part>(fix, [&model, firstVolume](Part& /*part*/) {
    *firstVolume = model.specimen.cell().volume();
  });
  fix.quantity.scalar = [&model, firstVolume,
                         pressure = part.loadOnMinimum().value().pressure / units::gigapascals] {
    const double uneven =
        model.span.minimizes ? model.specimen.header().descent.value_or(Descent{}).loadWork : 0;
    return (pressure * (model.specimen.cell().volume() - *firstVolume) + uneven) /
           model.units.energy;
  };
  fix.quantity.makeExtensive();
}

}  // namespace

FixStyles ensembleStyles() {
  return {{"nvt", noseHooverStyle},
          {"npt", noseHooverStyle},
          {"nph", noseHooverStyle},
          {"langevin", langevinStyle},
          {"temp/rescale", tempRescaleStyle},
          {"temp/berendsen", tempBerendsenStyle},
          {"temp/csvr", tempCsvrStyle},
          {"heat", heatStyle},
          {"press/berendsen", pressBerendsenStyle},
          {"box/relax", boxRelaxStyle}};
}

}  // namespace comd::script
