#include "script/model/schedules.hpp"

#include "script/model/evaluation.hpp"

namespace comd::script {

Schedule scheduleOf(Model& model, const std::string& word, double unit, double variableUnit) {
  if (!word.starts_with("v_")) return numberIn(word, "a value") * unit;
  const auto at = [&model, formula = Formula(word), variableUnit](std::int64_t step) {
    model.foreseenStep = step;
    const double value = valueOf(model, formula) * variableUnit;
    model.foreseenStep.reset();
    return value;
  };
  return stepwise([&model, at, word](double age) {
    const Span& span = model.span;
    if (!span.minimizes) return at(span.begin + std::llround(age));
    if (at(span.first) != at(span.first + 1))
      throw InputError("{} would change during the minimisation", word);
    return at(span.first);
  });
}

Schedule rampOf(const Model& model, double from, double to) {
  if (from == to) return from;
  return stepwise([&span = model.span, from, to](double age) {
    return from + (to - from) * span.share(span.begin + std::llround(age));
  });
}

}  // namespace comd::script
