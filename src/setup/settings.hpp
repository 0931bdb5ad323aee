// What decides a run's numbers besides its atoms. A checkpoint stores these.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "physics/choices.hpp"
#include "physics/integrator.hpp"

namespace comd {

struct Settings {
  bool eam = false;
  std::string pair;  // the key of the pair potential that runs otherwise
  std::string potDir, potName;
  std::vector<std::string> elements;
  Convention convention = Convention::comd;
  Precision precision = Precision::full;
  double timeStep = 1;  // fs
  Thermostat thermostat;
  std::map<std::string, double> masses;  // amu, by element, in place of the potential's
};

}  // namespace comd
