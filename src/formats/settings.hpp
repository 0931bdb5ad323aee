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
  bool pressureDampingGiven = false;  // in this stage or an earlier one; else each stage chooses it
  bool stress = false;                // rows have the box and the pressure tensor
  bool msd = false;                   // and each element's mean-square displacement
  bool trails = false;                // the atoms keep them
};

}  // namespace comd
