// The fixes that print or store values as a run goes on, or end it.
#include "parts/computes/property.hpp"
#include "script/fixes/averaging.hpp"
#include "script/model/keywords.hpp"
#include "script/model/references.hpp"

namespace comd::script {
namespace {

/// Lets the fix do that work at those steps, and perhaps at the first of a run.
void repeat(Model& model, ScriptFix& fix, const Recurrence& steps, bool includesFirst,
            const std::function<void()>& work) {
  const auto plan = [&model, &fix, when = steps](bool isAtStart) mutable {
    when.plan(model, isAtStart);
    fix.next = when.next;
  };
  fix.begin = std::bind_front(plan, includesFirst);
  fix.takeTurn = [work, planNext = std::function<void(bool)>(plan)] {
    work();
    planNext(false);
  };
}

void printStyle(Model& model, Arguments& args, ScriptFix& fix) {
  const Recurrence steps(args);
  const std::string text = args.word("the text");
  std::string title = "# Fix print output for fix " + fix.id;
  Destination destination;
  while (args.more()) {
    destination.take(args);
    if (args.take("title")) title = args.word("the title");
  }
  args.done();
  fix.file = destination.open(model.ranks);
  if (fix.file) fix.file->write(title + "\n");
  repeat(model, fix, steps, true, [=, &model, &fix] {
    const std::string line = substituted(model, text);
    if (destination.isShown) model.log.say("{}", line);
    if (fix.file) fix.file->write(line + "\n");
  });
}

void haltStyle(Model& model, Arguments& args, ScriptFix& fix) {
  const Recurrence steps(args);
  const std::string watched =
      args.peek().starts_with("v_") ? args.word("") : args.oneOf("attribute", {"tlimit"});
  const std::string sign = args.oneOf("operator", comparisons);
  const double bound = args.number("the value");
  std::string error = "soft";
  bool speaks = true;
  while (args.more()) {
    if (args.take("error")) error = args.oneOf("error", {"hard", "soft", "continue"});
    if (args.take("message")) speaks = args.yesOrNo();
    args.takeOnly("universe", "no");
  }
  fix.actsInMinimization = true;
  repeat(model, fix, steps, false, [=, &model, &fix] {
    const double value = watched == "tlimit" ? model.span.stopwatch.seconds(model.ranks)
                                             : valueOf(model, Formula(watched));
    if (!compared(value, sign, bound)) return;
    const std::string message =
        fmt::format("Fix halt condition for fix-id {} met on step {} with value {}", fix.id,
                    model.clock.step, value);
    if (error == "hard") throw InputError(message);
    if (speaks) model.log.say("{}", message);
    model.span.isHalted = true;
    model.session.skipsRuns |= error == "soft";
  });
}

void vectorStyle(Model& model, Arguments& args, ScriptFix& fix) {
  const Recurrence steps(args);
  const std::vector<Formula> inputs = takeReferences(model, args, Width::ofVector);
  args.done();
  if (inputs.empty()) throw InputError("it needs some values");
  const auto kept = std::make_shared<Array>(Array{inputs.size()});
  if (inputs.size() == 1) fix.quantity.vector = [kept] { return kept->values; };
  if (inputs.size() > 1) fix.quantity.array = [kept] { return *kept; };
  fix.quantity.columns = inputs.size() > 1 ? inputs.size() : 0;
  repeat(model, fix, steps, true, [=, &model, lastStep = std::make_shared<std::int64_t>(-1)] {
    if (std::exchange(*lastStep, model.clock.step) == model.clock.step) return;
    for (const Formula& input : inputs) kept->values.push_back(valueOf(model, input));
  });
}

void storeStateStyle(Model& model, Arguments& args, ScriptFix& fix) {
  const Recurrence steps(args);
  const std::vector<Formula> inputs = takeReferences(model, args, Width::ofAtoms);
  args.takeOnly("com", "no");
  args.done();
  const auto kept = std::make_shared<KeptValues>();
  kept->offer(model, fix, inputs.size());
  const auto store = [=, &model, &fix] {
    const std::vector<bool> marks = model.specimen.marked(model.group(fix.group));
    std::vector<Values> columns;
    for (const Formula& input : inputs)
      columns.push_back(onlyOf(marks, valuesOfAtoms(model, input, marks)));
    kept->keep(model, columns);
  };
  repeat(model, fix, steps, false, store);
  if (std::ranges::none_of(inputs, isReference, &Formula::text)) return store();
  fix.begin = [store, plan = fix.begin,
               isFirst = true]() mutable {  // as in LAMMPS, those wait for a run
    if (std::exchange(isFirst, false)) store();
    plan();
  };
}

void storeForceStyle(Model& model, Arguments& args, ScriptFix& fix) {
  args.done();
  if (std::ranges::any_of(model.fixes, [](const auto& other) {
        return !other->parts.empty() && other->parts[0]->role().pushes;
      }))
    throw Unsupported("store/force is supported only before the fixes that add forces");
  computes::Property force;
  force.of = "pair_force";
  force.atoms = model.group(fix.group);
  fix.quantity.atomColumns = 3;
  fix.quantity.ofAtoms = [&model, force](std::size_t axis) {
    Values values;
    for (const Numbers& row : tableOf(model, force))
      values.push_back(row.at(axis) / model.units.force());
    return values;
  };
}

}  // namespace

FixStyles watchStyles() {
  return {{"print", printStyle},
          {"halt", haltStyle},
          {"vector", vectorStyle},
          {"store/state", storeStateStyle},
          {"store/force", storeForceStyle}};
}

}  // namespace comd::script
