// What holds for anything that a reader accepts. The property tests and the fuzzer check it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "formats/structure_file.hpp"
#include "physics/eam_data.hpp"
#include "physics/meam_pair_function.hpp"

namespace comd {

/// Reads a structure as a single share.
inline Structure readWhole(std::istream& stream, const std::string& name) {
  const LineIndex index(std::array{surveyLines(stream, 0, UINT64_MAX)});
  Structure structure = readStructure(stream, name, index, {});
  for (auto* list : {&structure.atoms, &structure.velocities}) {
    std::ranges::stable_sort(*list, {}, &StructureAtom::id);
  }
  settleIds(structure, name, {});
  return structure;
}

inline bool isSound(const EamData& data) {
  const auto finite = [](double value) { return std::isfinite(value); };
  const auto soundOfDensity = [&](const EamData::Table& table) {
    return table.size() >= 5 && table.size() == data.embedding[0].size() &&
           std::ranges::all_of(table, finite);
  };
  const auto soundOfDistance = [&](const EamData::Table& table) {
    return table.size() >= 5 && table.size() == data.pair[0].size() && finite(table.back()) &&
           std::all_of(std::ranges::find_if(table, finite), table.end(), finite) &&
           data.cutoff < (table.size() + 1.001) * data.distanceStep;
  };
  const std::size_t count = data.elements.size();
  return count > 0 && data.embedding.size() == count && data.density.size() == count * count &&
         data.pair.size() == count * count && data.densityStep > 0 && data.distanceStep > 0 &&
         data.cutoff > 0 && data.cutoff <= 20 &&
         std::ranges::all_of(data.elements, [](const Element& e) { return e.mass > 0; }) &&
         std::ranges::all_of(data.embedding, soundOfDensity) &&
         std::ranges::all_of(data.density, soundOfDistance) &&
         std::ranges::all_of(data.pair, soundOfDistance) &&
         data.dipole.size() == (data.format == EamFormat::adp ? count * count : 0) &&
         data.quadrupole.size() == data.dipole.size() &&
         std::ranges::all_of(data.dipole, soundOfDistance) &&
         std::ranges::all_of(data.quadrupole, soundOfDistance);
}

/// Its pair function can be worked out too, whatever that gives.
inline bool isSound(const MeamData& data) {
  const MeamPairFunction phi(data);
  for (int b = 0; b < data.count(); ++b) {
    for (int a = 0; a <= b; ++a) {
      if (!(data.referenceOf(a, b).distance > 0)) return false;
      phi(data.cutoff / 2, a, b);
    }
  }
  const auto isWhole = [](const MeamData::Entry& entry) {
    return entry.element.mass > 0 && entry.density > 0;
  };
  return data.cutoff > 0 && data.cutoff <= 20 && data.fade > 0 &&
         std::ranges::all_of(data.entries, isWhole);
}

/// For a structure that was read as a single share.
inline bool isSound(const Structure& structure) {
  const auto finite = [](const Vec3& v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
  };
  std::set<std::uint64_t> ids;
  const auto soundAtom = [&](const StructureAtom& atom) {
    return ids.insert(atom.id).second && atom.id < structure.idLimit && atom.type >= 0 &&
           atom.type < std::ssize(structure.types) && finite(atom.position) && finite(atom.motion);
  };
  return std::ranges::all_of(structure.cell, finite) && structure.atomCount > 0 &&
         structure.atoms.size() == structure.atomCount &&
         std::ranges::all_of(structure.atoms, soundAtom);
}

}  // namespace comd
