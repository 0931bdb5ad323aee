// The fixes that add an outside force.
#include "formats/input_file.hpp"
#include "formats/text_scanner.hpp"
#include "parts/fixes/add_force.hpp"
#include "parts/fixes/average_force.hpp"
#include "parts/fixes/einstein_switch.hpp"
#include "parts/fixes/electron_stopping.hpp"
#include "parts/fixes/indenter.hpp"
#include "parts/fixes/reflecting_wall.hpp"
#include "parts/fixes/set_force.hpp"
#include "parts/fixes/spring.hpp"
#include "parts/fixes/viscous.hpp"
#include "parts/fixes/wall.hpp"
#include "script/fixes/styles.hpp"
#include "script/model/schedules.hpp"

namespace comd::script {
namespace {

void offerEnergy(Model& model, ScriptFix& fix) {
  fix.quantity.scalar = [&] {
    double energy = 0;
    for (const Part::Account& account : accountsOf(model, fix)) energy += account.energy;
    return energy / model.units.energy;
  };
  fix.quantity.makeExtensive();
}

void offerForce(Model& model, ScriptFix& fix, Vec3 Part::Account::*which, double sign) {
  fix.quantity.offer(3, [&model, &fix, which, sign] {
    const Vec3 force = accountsOf(model, fix)[0].*which * (sign / model.units.force()) + Vec3{};
    return Values{force.x, force.y, force.z};
  });
  fix.quantity.makeExtensive();
}

/// setforce, addforce and aveforce.
template <class Kind>
void givenForceStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<Kind>(model, fix);
  for (int axis = 0; axis < 3; ++axis) {
    if (!args.take("NULL"))
      part.force[axis] =
          scheduleOf(model, args.word("a force"), model.units.force(), model.units.force());
  }
  while (args.more()) {
    takeRegion(model, args, part);
    if constexpr (std::is_same_v<Kind, fixes::AddForce>) {
      if (args.take("every")) part.every = args.integer("the number of steps", 1);
    }
  }
  if (axesWithout(part.force) == heldWholly) {  // it then only reads the force
    const Selection atoms = part.atoms;
    fix.parts.clear();
    auto& idle = addPart<fixes::AddForce>(model, fix);
    idle.atoms = atoms;
    idle.force.x = 0;
  }
  offerForce(model, fix, &Part::Account::met, 1);
  if (fix.style == "addforce") offerEnergy(model, fix);
}

/// lineforce and planeforce, with a direction along an axis.
void confinedForceStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::SetForce>(model, fix);
  const Vec3 direction = args.vector("the direction");
  if ((direction.x != 0) + (direction.y != 0) + (direction.z != 0) != 1)
    throw Unsupported("{} is supported with a direction along x, y or z", fix.style);
  for (int axis = 0; axis < 3; ++axis) {
    if ((direction[axis] == 0) == (fix.style == "lineforce")) part.force[axis] = 0;
  }
}

void indentStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::Indenter>(model, fix);
  part.stiffness = args.number("the stiffness") * model.units.energy / model.units.volume();
  std::map<int, std::string> center;
  std::string radius;
  LengthScale scale(model);
  while (args.more()) {
    scale.take(args);
    for (const std::string shape : {"sphere", "cylinder", "plane"}) {
      if (!args.take(shape)) continue;
      const int named = shape == "sphere" ? -1 : args.axis();
      for (int axis = 0; axis < 3; ++axis) {
        if ((axis == named) == (shape == "plane")) center[axis] = args.word("a coordinate");
      }
      if (shape != "plane") radius = args.word("the radius");
      if (shape == "plane")
        part.side = args.oneOf("side", {"lo", "hi"}) == "lo" ? "above" : "below";
    }
    if (args.take("side")) {
      const bool isInside = args.oneOf("side", {"in", "out"}) == "in";
      if (part.side.ends_with("side")) part.side = isInside ? "inside" : "outside";
    }
  }
  for (const auto& [axis, word] : center)
    part.center[axis] = scheduleOf(model, word, scale(1, axis), model.units.length);
  if (!radius.empty()) part.radius = scheduleOf(model, radius, scale(1, 0), model.units.length);
  offerEnergy(model, fix);
  offerForce(model, fix, &Part::Account::force, -1);
}

void takeWallPotential(Model& model, Arguments& args, fixes::Wall& wall, const std::string& style) {
  const Units& units = model.units;
  const double strength = units.energy / (style == "harmonic" ? units.length * units.length : 1);
  wall.style = style;
  wall.epsilon = scheduleOf(model, args.word("epsilon"), strength, strength);
  if (style == "morse") wall.alpha = args.number("alpha") / units.length;
  wall.sigma = scheduleOf(model, args.word("sigma"), units.length, units.length);
  wall.cutoff = args.number("the cutoff") * units.length;
}

void wallStyle(Model& model, Arguments& args, ScriptFix& fix) {
  const std::string style = fix.style.substr(5);
  std::vector<std::pair<Face*, std::string>> faces;  // with their places
  LengthScale scale(model);
  while (args.more()) {
    scale.take(args);
    args.takeOnly("fld", "no");
    args.takeOnly("pbc", "no");
    for (const char* name : {"xlo", "xhi", "ylo", "yhi", "zlo", "zhi"}) {
      if (!args.take(name)) continue;
      fixes::Wall* wall = style == "reflect" ? nullptr : &addPart<fixes::Wall>(model, fix);
      Face& face = wall != nullptr ? wall->face : addPart<fixes::ReflectingWall>(model, fix).face;
      face.name = name;
      faces.emplace_back(&face, args.word("the place of the wall"));
      if (wall != nullptr) takeWallPotential(model, args, *wall, style);
    }
  }
  const Cell& cell = model.specimen.cell();
  std::vector<int> axes;
  for (const auto& [face, place] : faces) {
    const int axis = axes.emplace_back(face->name[0] - 'x');
    face->position = place == "EDGE"
                         ? Schedule((face->name.ends_with("lo") ? cell.low : cell.high)[axis])
                         : scheduleOf(model, place, scale(1, axis), scale(1, axis));
  }
  if (style == "reflect") return;
  offerEnergy(model, fix);
  fix.quantity.length = axes.size();
  fix.quantity.vector = [&model, &fix, axes] {
    Values forces;
    for (const Part::Account& account : accountsOf(model, fix))
      forces.push_back((0 - account.force[axes[forces.size()]]) / model.units.force());
    return forces;
  };
}

double stiffnessUnit(const Model& model) { return model.units.force() / model.units.length; }

void holdAnchor(Model& model, Arguments& args, ScriptFix& fix) {
  args.done();
  fix.quantity.anchor = model.anchorFor("f_" + fix.id);
  offerEnergy(model, fix);
}

void springSelfStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::Spring>(model, fix);
  part.stiffness =
      scheduleOf(model, args.word("the stiffness"), stiffnessUnit(model), stiffnessUnit(model));
  const std::string axes =
      args.empty() ? "xyz" : args.oneOf("direction", {"xyz", "xy", "xz", "yz", "x", "y", "z"});
  for (int axis = 0; axis < 3; ++axis)
    part.axes[axis] = axes.find(componentNames[axis]) != axes.npos;
  holdAnchor(model, args, fix);
}

void tiSpringStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::EinsteinSwitch>(model, fix);
  part.stiffness = args.number("the stiffness") * stiffnessUnit(model);
  part.switching = args.integer("the number of switching steps", 1);
  part.waiting = args.integer("the number of waiting steps");
  if (args.take("function")) part.smooth = args.oneOf("function", {"1", "2"}) == "2";
  holdAnchor(model, args, fix);
  fix.quantity.scalar = [&model, energy = fix.quantity.scalar,
                         first = model.clock.step + part.waiting] {
    return model.clock.step < first ? 0 : energy();
  };
  onEachRun<Part>(fix, countingFromNow(model));
  fix.quantity.offer(2, [&] {
    return Values{reportOf(model, fix, "lambda"), reportOf(model, fix, "lambda_rate")};
  });
  fix.quantity.isExtensive = [](std::size_t index) { return index == 0; };
}

void viscousStyle(Model& model, Arguments& args, ScriptFix& fix) {
  addPart<fixes::Viscous>(model, fix).friction =
      args.number("the friction") * model.units.force() / model.units.velocity();
}

/// Each line has an energy, and then a stopping power for each type.
std::vector<Values> stoppingColumns(const Model& model, const std::string& path) {
  std::vector<Values> columns(model.specimen.types.size() + 1);
  model.ranks.collectively([&] {
    InputFile file(path, "table of stopping powers");
    for (TextScanner lines(file, path); lines.nextRecord();) {
      if (lines.words().size() != columns.size())
        lines.fail("a line needs an energy, and a power for each of the {} types",
                   columns.size() - 1);
      for (std::size_t k = 0; k < columns.size(); ++k)
        columns[k].push_back(lines.number(k, "a value") *
                             (k == 0 ? model.units.energy : model.units.force()));
    }
  });
  return columns;
}

void electronStoppingStyle(Model& model, Arguments& args, ScriptFix& fix) {
  fixes::ElectronStopping common;
  common.threshold = args.number("the least energy") * model.units.energy;
  const std::string path = args.word("the file");
  while (args.more()) {
    takeRegion(model, args, common);
    if (args.take("minneigh")) args.oneOf("number of neighbours", {"0", "1"});
  }
  args.done();
  std::vector<Values> columns = stoppingColumns(model, path);
  const bool isUniform = std::ranges::count(columns, columns.back()) + 1 >= std::ssize(columns);
  for (std::size_t k = 1; k < (isUniform ? 2 : columns.size()); ++k) {
    auto& part = addPart<fixes::ElectronStopping>(model, fix);
    part.atoms = part.atoms & common.atoms;
    part.threshold = common.threshold;
    part.energies = columns[0];
    part.powers = columns[k];
  }
  if (!isUniform)
    fix.prepare = [&model](Part& part, std::size_t type) {
      part.atoms = part.atoms & model.specimen.ofType(type);
    };
  offerEnergyTaken(model, fix);
}

}  // namespace

FixStyles forceStyles() {
  FixStyles all{{"setforce", givenForceStyle<fixes::SetForce>},
                {"addforce", givenForceStyle<fixes::AddForce>},
                {"aveforce", givenForceStyle<fixes::AverageForce>},
                {"lineforce", confinedForceStyle},
                {"planeforce", confinedForceStyle},
                {"indent", indentStyle},
                {"spring/self", springSelfStyle},
                {"ti/spring", tiSpringStyle},
                {"viscous", viscousStyle},
                {"electron/stopping", electronStoppingStyle}};
  for (const std::string wall : {"reflect", "harmonic", "lj93", "lj126", "lj1043", "morse"})
    all["wall/" + wall] = wallStyle;
  return all;
}

}  // namespace comd::script
