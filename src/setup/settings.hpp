// What decides a run's numbers besides its atoms. A checkpoint stores these.
#pragma once

#include <string>
#include <vector>

#include "physics/choices.hpp"
#include "physics/integrator.hpp"

namespace comd {

struct Settings {
  bool eam = false;
  std::string potDir, potName;
  std::vector<std::string> elements;
  Convention convention = Convention::comd;
  Precision precision = Precision::full;
  double timeStep = 1;  // fs
  Thermostat thermostat;
};

inline const char* nameOf(Convention convention) {
  return convention == Convention::comd ? "comd" : "lammps";
}
inline const char* nameOf(Precision precision) {
  return precision == Precision::full ? "double" : "mixed";
}
inline const char* nameOf(Lattice lattice) {
  return lattice == Lattice::fcc ? "fcc" : lattice == Lattice::bcc ? "bcc" : "hcp";
}

}  // namespace comd
