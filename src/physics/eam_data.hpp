// An EAM potential as it was tabulated, before any interpolation.
#pragma once

#include <vector>

#include "physics/element.hpp"

namespace comd {

enum class EamFormat { funcfl, setfl, finnisSinclair, adp };

/// All tables start at 0. Those of r may hold infinities or NaN in their first points only.
struct EamData {
  using Table = std::vector<double>;

  EamFormat format = EamFormat::funcfl;
  std::vector<Element> elements;
  double densityStep = 0;
  double distanceStep = 0;       // Å
  double cutoff = 0;             // Å
  std::vector<Table> embedding;  // F(ρ) in eV, by element
  std::vector<Table> density;    // ρ(r) that element a gives to element b, at [a·n + b]
  /// r·φ in eV·Å at [a·n + b] and [b·n + a]; for funcfl Z², which the convention turns into r·φ.
  std::vector<Table> pair;
  std::vector<Table> dipole, quadrupole;  // ADP's u(r) and w(r), likewise; else there are none
};

}  // namespace comd
