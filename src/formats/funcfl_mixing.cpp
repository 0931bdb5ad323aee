// Each element keeps its F(ρ) and ρ(r), and a pair has r·φ ∝ Z_a(r)·Z_b(r). All tables move to one
// grid, with the coarsest step and the longest range, and all pairs get the longest cutoff.
#include "formats/funcfl_mixing.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "support/errors.hpp"

namespace comd {
namespace {

/// The cubic through the four points around `place`. Past the table's end, its last value.
double interpolate(const EamData::Table& table, double place) {
  const auto last = static_cast<double>(table.size() - 1);
  place = std::min(place, last);
  const double start = std::clamp(std::floor(place) - 1, 0.0, last - 3);
  double sum = 0;
  for (int i = 0; i < 4; ++i) {
    double weight = 1;
    for (int j = 0; j < 4; ++j) weight *= j == i ? 1 : (place - start - j) / (i - j);
    sum += weight * table[static_cast<std::size_t>(start) + i];
  }
  return sum;
}

struct CommonGrid {
  double step = 0, range = 0;

  void cover(const EamData::Table& table, double itsStep) {
    step = std::max(step, itsStep);
    range = std::max(range, static_cast<double>(table.size() - 1) * itsStep);
  }

  EamData::Table resample(const EamData::Table& table, double itsStep) const {
    EamData::Table values(std::lround(range / step) + 1);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = interpolate(table, static_cast<double>(i) * step / itsStep);
    }
    return values;
  }
};

}  // namespace

EamData mixFuncfl(std::span<const Funcfl> files) {
  EamData alloy{.format = EamFormat::funcfl};
  CommonGrid densities, distances;
  for (const auto& [name, data, charge] : files) {
    const Element& element = data.elements[0];
    const auto twin = std::ranges::find(alloy.elements, element.name, &Element::name);
    if (twin != alloy.elements.end()) {
      throw InputError("{} and {} are both of {}: give one file for each element",
                       files[twin - alloy.elements.begin()].name, name, element.name);
    }
    alloy.elements.push_back(element);
    alloy.cutoff = std::max(alloy.cutoff, data.cutoff);
    densities.cover(data.embedding[0], data.densityStep);
    distances.cover(charge, data.distanceStep);
  }
  if (!std::isfinite(densities.range + distances.range)) {
    throw InputError("the files' steps are too large for a common grid");
  }
  alloy.densityStep = densities.step;
  alloy.distanceStep = distances.step;

  std::vector<EamData::Table> charges;
  for (const auto& [name, data, charge] : files) {
    alloy.embedding.push_back(densities.resample(data.embedding[0], data.densityStep));
    alloy.density.insert(alloy.density.end(), files.size(),
                         distances.resample(data.density[0], data.distanceStep));
    charges.push_back(distances.resample(charge, data.distanceStep));
  }
  for (const EamData::Table& a : charges) {
    for (const EamData::Table& b : charges) {
      std::ranges::transform(a, b, alloy.pair.emplace_back(a.size()).begin(), std::multiplies());
    }
  }
  return alloy;
}

}  // namespace comd
