// The fixes that move atoms, and those that keep them from drifting or going too far.
#include "parts/fixes/constant_energy.hpp"
#include "parts/fixes/momentum.hpp"
#include "parts/fixes/move.hpp"
#include "parts/fixes/recenter.hpp"
#include "parts/fixes/rotate.hpp"
#include "parts/fixes/time_step_reset.hpp"
#include "script/fixes/styles.hpp"
#include "script/model/schedules.hpp"

namespace comd::script {
namespace {

void nveStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::ConstantEnergy>(model, fix);
  if (fix.style == "nve/limit") part.limit = args.number("the distance") * model.units.length;
}

using ThreeWords = std::array<std::string, 3>;

ThreeWords takeThree(Arguments& args, const char* what) {
  return {args.word(what), args.word(what), args.word(what)};
}

void rotateStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::Rotate>(model, fix);
  const Vec3 point = args.vector("the point");
  part.axis = args.vector("the axis");
  part.period = args.number("the period") * model.units.time;
  LengthScale scale(model);
  scale.take(args);
  part.point = scale(point);
}

/// The library's paths go on from where the atoms are, so a displacement must not jump.
void joinPaths(const Model& model, fixes::Move& part, Vec3& reached) {
  const Span& span = model.span;
  for (int axis = 0; axis < 3; ++axis) {
    if (!part.displacement[axis] || span.minimizes) continue;
    const Schedule path = *part.displacement[axis];
    if (std::abs(path.at(static_cast<double>(span.first - span.begin)) - reached[axis]) > 1e-6)
      throw Unsupported("the displacement of the fix {} would jump at the start of this run",
                        part.name);
    reached[axis] = path.at(static_cast<double>(span.last - span.begin));
    part.displacement[axis] =
        stepwise([path, first = path.at(0)](double age) { return path.at(age) - first; });
  }
}

void moveStyle(Model& model, Arguments& args, ScriptFix& fix) {
  const std::string style = args.oneOf("move style", {"linear", "wiggle", "rotate", "variable"});
  if (style == "rotate") return rotateStyle(model, args, fix);
  auto& part = addPart<fixes::Move>(model, fix);
  const ThreeWords first = takeThree(args, "a value or NULL");
  const ThreeWords velocities = style == "variable" ? takeThree(args, "a variable or NULL")
                                                    : ThreeWords{"NULL", "NULL", "NULL"};
  const double period = style == "wiggle" ? args.number("the period") * model.units.time : 1;
  LengthScale scale(model);
  scale.take(args);
  for (int axis = 0; axis < 3; ++axis) {
    const double length = style == "variable" ? model.units.length : scale(1, axis);
    const double speed = length / model.units.time;
    if (velocities.at(axis) != "NULL")
      part.velocity[axis] = scheduleOf(model, velocities.at(axis), speed, speed);
    const std::string& word = first.at(axis);
    if (word == "NULL") continue;
    if (style == "linear") part.velocity[axis] = numberIn(word, "a velocity") * speed;
    if (style == "wiggle")
      part.displacement[axis] = sineOf(numberIn(word, "an amplitude") * length, period);
    if (style == "variable") part.displacement[axis] = scheduleOf(model, word, length, length);
  }
  if (style != "variable") return onEachRun<Part>(fix, countingFromNow(model));
  part.keepVelocities = true;
  onEachRun<fixes::Move>(fix, [&model, reached = Vec3{}](fixes::Move& move) mutable {
    joinPaths(model, move, reached);
  });
}

void momentumFixStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::Momentum>(model, fix);
  part.every = args.integer("the number of steps", 1);
  part.linear = {};
  while (args.more()) {
    if (args.take("linear")) part.linear = {args.yesOrNo(), args.yesOrNo(), args.yesOrNo()};
    part.angular |= args.take("angular");
    part.rescale |= args.take("rescale");
  }
}

void recenterStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& recenter = addPart<fixes::Recenter>(model, fix);
  const ThreeWords words = takeThree(args, "a coordinate, INIT or NULL");
  std::string units = "lattice";
  while (args.more()) {
    if (args.take("shift")) recenter.shifted = model.group(args.word("the group"));
    if (args.take("units")) units = args.oneOf("units", {"box", "lattice", "fraction"});
  }
  fix.startsAnew = true;
  onEachRun<fixes::Recenter>(fix, [=, &model, spacing = model.spacing](fixes::Recenter& part) {
    const Region box = model.specimen.cell().bounds();
    for (int axis = 0; axis < 3; ++axis) {
      part.axes[axis] = words.at(axis) != "NULL";
      if (!part.axes[axis] || words.at(axis) == "INIT") continue;
      const double at = numberIn(words.at(axis), "a coordinate");
      part.center[axis] = units == "fraction"
                              ? box.low[axis] + at * box.size()[axis]
                              : at * model.units.length * (units == "box" ? 1 : spacing[axis]);
    }
  });
}

void dtResetStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& part = addPart<fixes::TimeStepReset>(model, fix);
  part.every = args.integer("the number of steps", 1);
  if (!args.take("NULL")) part.shortest = args.number("the shortest time step") * model.units.time;
  if (!args.take("NULL")) part.longest = args.number("the longest time step") * model.units.time;
  const double distance = args.number("the distance");
  LengthScale scale(model);
  while (args.more()) {
    scale.take(args);
    if (args.take("emax")) part.energy = args.number("the energy") * model.units.energy;
  }
  part.distance = scale(distance, 0);
  fix.quantity.scalar = [&] { return reportOf(model, fix, "last_reset"); };
}

}  // namespace

FixStyles motionStyles() {
  return {{"nve", nveStyle},
          {"nve/limit", nveStyle},
          {"move", moveStyle},
          {"momentum", momentumFixStyle},
          {"recenter", recenterStyle},
          {"dt/reset", dtResetStyle},
          {"deform", deformStyle},
          {"balance", [](Model& /*model*/, Arguments& args, ScriptFix& /*fix*/) { args.rest(); }}};
}

}  // namespace comd::script
