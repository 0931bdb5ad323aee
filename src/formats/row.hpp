#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <vector>

#include "checks/tallies.hpp"
#include "parts/part.hpp"
#include "physics/orientation.hpp"

namespace comd {

/// A printed step. Energies are in eV per atom.
struct PlainRow {
  std::int64_t step = 0;
  double time = 0;  // fs
  double total = 0, potential = 0, kinetic = 0;
  double temperature = 0;  // K
  double pressure = 0;     // GPa, with its kinetic part
  std::uint64_t atoms = 0;
  std::uint64_t checksum = 0;
  Triangle cell;                           // Å
  std::optional<Triangle> pressureTensor;  // like the pressure, along the axes of the file
  std::optional<BySpecies<double>> msd;    // Å²
};

/// With what the parts report.
struct Row : PlainRow {
  Reported reported;

  Row() = default;
  explicit Row(const Measurement& measurement, const Orientation& orientation = {});

  using Columns = std::vector<Figure>;
  /// Those that every row has.
  Columns columns() const;
  /// Those that follow if they were asked for: the box and the pressure tensor, then each element's
  /// mean-square displacement, and then those of the parts.
  Columns furtherColumns(const std::vector<std::string>& elements) const;
  /// Those of the thermo file: both kinds.
  Columns allColumns(const std::vector<std::string>& elements) const;
};

/// With all its digits.
std::string textOf(const Figure& figure);

/// Whether a part of that name could have a column that rows or frames have already.
bool isReservedName(const std::string& name);

}  // namespace comd
