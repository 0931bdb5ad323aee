#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "checks/tallies.hpp"

namespace comd {

/// A printed step. Energies are in eV per atom.
struct Row {
  std::int64_t step = 0;
  double time = 0;  // fs
  double total = 0, potential = 0, kinetic = 0;
  double temperature = 0;  // K
  double pressure = 0;     // GPa, with its kinetic part
  std::uint64_t atoms = 0;
  std::uint64_t checksum = 0;

  Row() = default;
  Row(const Measurement& measurement, double time, double volume);

  /// The thermo file's columns, which a report's rows have too: names, and numbers with all their
  /// digits.
  std::array<std::pair<const char*, std::string>, 7> columns() const;
};

}  // namespace comd
