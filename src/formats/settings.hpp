// What decides a run's numbers besides its atoms. A checkpoint stores these.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "physics/choices.hpp"
#include "physics/method_settings.hpp"

namespace comd {

struct Settings {
  bool eam = false;
  std::string pair = "lj";  // the key of the pair potential that runs otherwise
  std::string potDir = "pots";
  std::string potName = "Cu_u6.eam";
  std::vector<std::string> elements;
  std::map<std::string, double> masses;  // amu, by element, in place of the potential's
  Convention convention = Convention::comd;
  Precision precision = Precision::fp64;
  MethodSettings method;
};

/// The step and time from which the present time step counts. A restart keeps it, so that its times
/// are rounded as those of an unbroken run.
struct TimeOrigin {
  std::int64_t step = 0;
  double time = 0;  // fs

  double timeAt(std::int64_t later, double timeStep) const {
    return time + static_cast<double>(later - step) * timeStep;
  }
};

}  // namespace comd
