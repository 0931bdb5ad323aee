// The values that a script gives its fixes, as functions of the step.
#pragma once

#include "script/model/model.hpp"

namespace comd::script {

/// A value that a fix follows from step to step: a number times `unit`, or a variable, as v_name,
/// times `variableUnit`.
Schedule scheduleOf(Model& model, const std::string& word, double unit, double variableUnit);
/// A function of the steps since the run's ramps began.
inline Schedule stepwise(std::function<double(double)> function) {
  Schedule schedule;
  schedule.inSteps = true;
  schedule.formula = std::make_shared<const std::function<double(double)>>(std::move(function));
  return schedule;
}
inline Schedule sineOf(double amplitude, double period) {
  if (!(period > 0)) throw InputError("a period must be above 0");
  Schedule schedule;
  schedule.amplitude = amplitude;
  schedule.period = period;
  return schedule;
}
/// From one value to the other, over each run.
Schedule rampOf(const Model& model, double from, double to);

}  // namespace comd::script
