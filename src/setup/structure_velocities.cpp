#include "setup/structure_velocities.hpp"

#include <fmt/format.h>

#include <cmath>

#include "physics/units.hpp"

namespace comd {
namespace {

bool isOrdinary(double kelvin) { return kelvin >= 1 && kelvin <= 20'000; }

double inAngstromsPerFemtosecond(VelocityUnit unit) {
  return unit == VelocityUnit::perPicosecond ? 1e-3 : 1;
}

/// The units differ by a factor of a million in temperature, so at most one is plausible.
std::vector<std::string> doubtUnit(const Structure& structure, const std::vector<double>& masses,
                                   VelocityUnit unit, const Communicator& ranks) {
  double sum = 0;
  for (const StructureAtom& atom : structure.atoms)
    sum += masses[atom.type] * dot(atom.motion, atom.motion);
  const double mean = ranks.sum(sum) / static_cast<double>(structure.atomCount);
  const auto kelvinIn = [&](VelocityUnit reading) {
    return mean * std::pow(inAngstromsPerFemtosecond(reading), 2) * units::amu /
           (3 * units::boltzmann);
  };
  const VelocityUnit other = unit == VelocityUnit::perPicosecond ? VelocityUnit::perFemtosecond
                                                                 : VelocityUnit::perPicosecond;
  if (!isOrdinary(kelvinIn(other))) return {};
  return {fmt::format(
      "the velocities are read in {}, which gives {:.3g} K; --velocity-unit {} gives {:.0f} K",
      nameOf(unit), kelvinIn(unit), nameOf(other), kelvinIn(other))};
}

}  // namespace

std::vector<std::string> settleVelocities(Structure& structure, const std::vector<double>& masses,
                                          const Config& config, const Communicator& ranks) {
  using enum Structure::Motion;
  std::vector<std::string> warnings;
  if (structure.motion == momentum) {
    for (StructureAtom& atom : structure.atoms) atom.motion = atom.motion * (1 / masses[atom.type]);
  }
  if (structure.motion != velocity) {
    if (!config.velocityUnit) return {};
    return {fmt::format("--velocity-unit has no effect, since the file has {}",
                        structure.motion == none ? "no velocities" : "momenta, in ASE's unit")};
  }
  const auto unit = config.velocityUnit ? config.velocityUnit : structure.velocityUnit;
  if (!unit) {
    throw InputError(
        "{}: programs differ on the unit of velocities in a column of that name ('vel', 'velocity' "
        "or 'velocities'): give it with --velocity-unit A/ps or A/fs, or draw new ones with -T",
        config.structure);
  }
  if (!config.velocityUnit) warnings = doubtUnit(structure, masses, *unit, ranks);
  for (StructureAtom& atom : structure.atoms)
    atom.motion = atom.motion * inAngstromsPerFemtosecond(*unit);
  return warnings;
}

}  // namespace comd
