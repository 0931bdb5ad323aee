// The fix deform. Each run changes the box from what it is at the start of that run's ramps.
#include "parts/fixes/deform.hpp"

#include "script/fixes/styles.hpp"
#include "script/model/schedules.hpp"

namespace comd::script {
namespace {

struct BoxDrive {
  int component;
  std::string style;
  Values numbers;
  std::string variable;

  BoxDrive(Arguments& args, int component) : component(component) {
    const int ends = component < 3 ? 2 : 1;
    std::map<std::string, int> counts{{"final", ends}, {"delta", ends}, {"vel", 1},
                                      {"erate", 1},    {"trate", 1},    {"wiggle", 2},
                                      {"variable", 0}};
    if (component < 3) counts.insert({{"scale", 1}, {"volume", 0}});
    const auto [name, count] = args.style("change", counts);
    style = name;
    for (int k = 0; k < count; ++k) numbers.push_back(args.number("a value of the change"));
    if (style != "variable") return;
    variable = args.word("the variable of the change");
    args.word("the variable of its rate");
  }

  void applyTo(fixes::Deform& part, Model& model, const Cell& start,
               const LengthScale& scale) const {
    const int k = component;
    const Units& units = model.units;
    const double size = start.edges()[k];
    const auto length = [&](std::size_t at) { return scale(numbers[at], rowOf(k)); };
    if (style == "volume") part.volume[k] = true;
    if (style == "erate") part.rate[k] = numbers[0] * (1000 / units.time);
    if (style == "trate") part.trueRate[k] = numbers[0] * (1000 / units.time);
    if (style == "scale") part.length[k] = rampOf(model, size, size * numbers[0]);
    if (style == "variable")
      part.change[k] = scheduleOf(model, variable, units.length, units.length);
    if (style == "vel") part.change[k].emplace().rate = length(0) / units.time;
    if (style == "wiggle") part.change[k] = sineOf(length(0), numbers[1] * units.time);
    if (style != "final" && style != "delta") return;
    if (k >= 3)
      return void(part.length[k] = rampOf(model, size, length(0) + (style == "delta" ? size : 0)));
    const double low = length(0) + (style == "delta" ? start.low[k] : 0),
                 high = length(1) + (style == "delta" ? start.high[k] : 0);
    part.length[k] = rampOf(model, size, high - low);
    part.middle[k] = rampOf(model, (start.low[k] + start.high[k]) / 2, (low + high) / 2);
  }
};

}  // namespace

void deformStyle(Model& model, Arguments& args, ScriptFix& fix) {
  auto& deform = addPart<fixes::Deform>(model, fix);
  deform.every = std::max<std::int64_t>(args.integer("the number of steps"), 1);
  std::map<int, BoxDrive> drives;
  LengthScale scale(model);
  while (args.more()) {
    scale.take(args);
    for (int k = 0; k < componentCount; ++k) {
      if (args.take(componentNames[k])) drives.insert_or_assign(k, BoxDrive(args, k));
    }
    if (args.take("remap")) deform.remap = args.oneOf("remap", {"x", "v", "none"});
    args.passOver("flip");
  }
  args.done();
  const Cell first = model.specimen.cell();
  if (!drives.empty() && drives.rbegin()->first >= 3 && !first.isTriclinic)
    throw InputError("only a triclinic box can be tilted");
  const auto drive = [=, &model](fixes::Deform& part, const Cell& start) {
    part.firstCell = start.edges();
    for (const auto& entry : drives) entry.second.applyTo(part, model, start, scale);
  };
  drive(deform, first);
  fix.startsAnew = true;
  onEachRun<fixes::Deform>(fix, [=, &model](fixes::Deform& part) {
    drive(part, model.span.first == model.span.begin ? model.specimen.cell() : first);
  });
}

}  // namespace comd::script
