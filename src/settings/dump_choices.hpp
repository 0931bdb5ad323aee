// What a dump is to hold.
#pragma once

#include <array>
#include <string_view>

namespace comd {

enum class DumpFormat { xyz, lammpsDump, lammpsData };

constexpr std::array<std::string_view, 3> namesOf(DumpFormat /*kind*/) {
  return {"xyz", "lammps-dump", "lammps-data"};
}

/// Besides each atom's element and position.
struct DumpColumns {
  bool ids = false;
  bool unwrapped = false;  // the positions are
  bool velocities = false, forces = false, energies = false, stresses = false;

  bool operator==(const DumpColumns&) const = default;
};

inline bool isGzipName(std::string_view path) { return path.ends_with(".gz"); }

inline DumpFormat formatByName(std::string_view path) {
  const bool lammps = path.ends_with(".lammpstrj") || path.ends_with(".lammpstrj.gz");
  return lammps ? DumpFormat::lammpsDump : DumpFormat::xyz;
}

}  // namespace comd
