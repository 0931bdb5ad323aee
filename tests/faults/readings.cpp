// Faults in what steers a step. The linker sends the calls of Steering::plan here.
//
//   misread-mass    the time loop reads a kinetic energy that is too high
//   short-virial    it reads a virial that is 10% short
//   soft-barostat   the barostat's own formula loses those 10%, for the audit as well
#include "physics/steering.hpp"
#include "saboteur.hpp"

namespace comd {
namespace {

Sabotage armed;
std::int64_t lastStep = -1;

}  // namespace

void armReadings(const Sabotage& sabotage) { armed = sabotage; }

#define COMD_PLAN "_ZNK4comd8Steering4planEldRKNS_3BoxERKNS_8ReadingsE"
StepPlan realPlan(const Steering*, std::int64_t, double, const Box&,
                  const Readings&) asm("__real_" COMD_PLAN);
StepPlan spoiltPlan(const Steering*, std::int64_t, double, const Box&,
                    const Readings&) asm("__wrap_" COMD_PLAN);

StepPlan spoiltPlan(const Steering* steering, std::int64_t step, double time, const Box& box,
                    const Readings& readings) {
  const bool byTimeLoop = std::exchange(lastStep, step) != step;  // an audit asks after it
  const bool inFormula = armed.fault == "soft-barostat";
  Readings spoilt = readings;
  if (step >= armed.step && spoilt.motion && byTimeLoop && armed.fault == "misread-mass") {
    spoilt.motion->kinetic = WideSum(1.58 * spoilt.motion->kinetic.value());
    announce(armed, step);
  }
  if (step >= armed.step && spoilt.virial &&
      (inFormula || (byTimeLoop && armed.fault == "short-virial"))) {
    spoilt.virial = *spoilt.virial * 0.9;
    announce(armed, step);
  }
  StepPlan plan = realPlan(steering, step, time, box, spoilt);
  if (inFormula) plan.readings = readings;
  return plan;
}

}  // namespace comd
