// A script's units. Each member is the size of one of them in the library's, so a number is
// multiplied as it is read, and divided as it is written.
#pragma once

#include <string>

#include "physics/units.hpp"

namespace comd::script {

struct Units {
  static constexpr double boltzmann = units::lammpsBoltzmann;

  std::string name;
  double length, time, energy, temperature;  // Å, fs, eV and K
  double mass;                               // eV·fs²/Å²
  double pressure;                           // eV/Å³
  double density;                            // of masses in a volume, both in the script's units
  double timeStep, skin;                     // by default, in the script's units

  double velocity() const { return length / time; }
  double force() const { return energy / length; }
  double volume() const { return length * length * length; }
  double gigapascals() const { return pressure * units::gigapascals; }

  /// With LAMMPS's constants.
  static Units metal() {
    return {"metal", 1, units::picosecond, 1, 1, 103.64269, 1 / 1.6021765e6, 0.602214129, 0.001, 2};
  }
  /// As for a metal, whose sizes the library's ranges suit. Powers of two round no number.
  static Units lj() {
    return {"lj", 2, 512, 0x1p-3, 0x1p-3 / boltzmann, 0x1p13, 0x1p-6, 1, 0.005, 0.3};
  }
};

}  // namespace comd::script
