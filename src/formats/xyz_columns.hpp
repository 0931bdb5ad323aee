// The Properties key of extended XYZ, which lists the columns as name:kind:width.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "formats/text_scanner.hpp"
#include "formats/xyz_keys.hpp"
#include "physics/units.hpp"

namespace comd {

/// In fs. It is that of the momenta.
inline const double aseTimeUnit = std::sqrt(units::amu);

struct XyzColumn {
  std::string name;
  std::size_t first = 0, width = 0;  // in words of an atom's line
};

struct XyzColumns {
  XyzColumns() = default;
  XyzColumns(const XyzKeys& keys, const TextScanner& scanner);

  std::size_t width = 0;  // of all
  std::optional<XyzColumn> species, atomicNumber, type, position, momentum, velocity, mass, id;
  bool knowsVelocityUnit = false;  // it is then Å/ps
  std::vector<XyzColumn> charges;
  std::vector<XyzColumn> mayMove, isHeld;  // constraints, by what true means
  std::vector<std::string> warnings;       // of columns that are passed over
};

}  // namespace comd
