// The choices that change a run's numbers, and their names in flags, reports and files.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace comd {

inline constexpr int mostSpecies = 16;

/// Whose constants, interpolation and table ends an EAM file is read with.
enum class Convention { comd, lammps };

/// Pair terms in double, or in float with the state kept in double.
enum class Precision { fp64, mixed };

enum class Lattice { fcc, bcc, hcp };

/// Of the velocities in a structure file.
enum class VelocityUnit { perPicosecond, perFemtosecond };

constexpr std::array<std::string_view, 2> namesOf(Convention /*kind*/) {
  return {"comd", "lammps"};
}
constexpr std::array<std::string_view, 2> namesOf(Precision /*kind*/) {
  return {"double", "mixed"};
}
constexpr std::array<std::string_view, 3> namesOf(Lattice /*kind*/) {
  return {"fcc", "bcc", "hcp"};
}
constexpr std::array<std::string_view, 2> namesOf(VelocityUnit /*kind*/) {
  return {"A/ps", "A/fs"};
}

template <class Choice>
std::string_view nameOf(Choice choice) {
  return namesOf(choice)[static_cast<std::size_t>(choice)];
}

template <class Choice>
std::optional<Choice> choiceNamed(std::string_view name) {
  const auto names = namesOf(Choice{});
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (names[k] == name) return static_cast<Choice>(k);
  }
  return std::nullopt;
}

}  // namespace comd
