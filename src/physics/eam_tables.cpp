// CoMD and LAMMPS read the same file with different constants, interpolation and table ends.
// Both sets of rules are here; docs/materials.md states them.
#include "physics/eam_tables.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "physics/exact_sums.hpp"
#include "physics/units.hpp"

namespace comd {
namespace {

using Points = std::vector<double>;
using Cubic = std::array<double, 4>;

/// Stands for the infinities that real files hold at r = 0. It is far out of any sum's range, yet
/// differences of it stay finite, even in float.
constexpr double wall = 1e30;

double tamed(double value) { return std::isnan(value) ? wall : std::clamp(value, -wall, wall); }

Points tamed(Points points) {
  for (double& point : points) point = tamed(point);
  return points;
}

/// CoMD repeats a table's end values beyond both ends.
double pointAt(const Points& v, int i) { return v[std::clamp<int>(i, 0, std::ssize(v) - 1)]; }
double centredSlope(const Points& v, int i) { return (pointAt(v, i + 1) - pointAt(v, i - 1)) / 2; }

/// LAMMPS's slope at a point: fourth order where there is room.
double knotSlope(const Points& v, int i) {
  const int last = static_cast<int>(v.size()) - 1;
  if (i == 0) return v[1] - v[0];
  if (i == last) return v[last] - v[last - 1];
  if (i == 1 || i == last - 1) return centredSlope(v, i);
  return (v[i - 2] - v[i + 2] + 8 * (v[i + 1] - v[i - 1])) / 12;
}

/// The Hermite cubic from point i to the next. The last point has only a value and a slope.
Cubic hermite(const Points& v, int i) {
  const double start = knotSlope(v, i);
  if (i + 1 == std::ssize(v)) return {v[i], start, 0, 0};
  const double end = knotSlope(v, i + 1);
  const double rise = v[i + 1] - v[i];
  return {v[i], start, 3 * rise - 2 * start - end, start + end - 2 * rise};
}

/// The functions that a convention interpolates: F, ρ, and φ (CoMD) or r·φ (LAMMPS).
EamData functionsOf(EamData data, Convention convention) {
  const bool funcfl = data.format == EamFormat::funcfl;
  const double coulomb =
      convention == Convention::comd ? units::hartree * units::bohr : 27.2 * 0.529;
  for (Points& pair : data.pair) {
    for (int i = 0; i < std::ssize(pair); ++i) {
      if (funcfl) pair[i] *= coulomb;
      if (convention == Convention::comd && i > 0) pair[i] /= i * data.distanceStep;
    }
    if (convention == Convention::comd) pair[0] = 2 * pair[1] - pair[2];
  }
  for (auto* tables : {&data.embedding, &data.density, &data.pair}) {
    for (Points& points : *tables) {
      points = tamed(points);
      if (funcfl && convention == Convention::lammps) points.pop_back();
    }
  }
  return data;
}

template <class T>
const T* placed(std::vector<T> numbers, const TablePlacer& place) {
  numbers.resize(numbers.size() + 4);  // SIMD readers load past the end of a window
  return static_cast<const T*>(place(std::as_bytes(std::span(numbers))));
}

Embedding makeEmbedding(const EamData& functions, double tableEnd, Convention convention,
                        const TablePlacer& place) {
  const int intervals = static_cast<int>(functions.embedding[0].size()) - 1;
  const double perStep = 1 / functions.densityStep;
  std::vector<Embedding::Row> rows;
  for (const Points& v : functions.embedding) {
    for (int i = 0; i < intervals; ++i) {
      if (convention == Convention::comd) {
        const double slope = centredSlope(v, i);
        const double bend = (v[i + 1] + pointAt(v, i - 1) - 2 * v[i]) / 2;
        rows.push_back({{v[i], slope, bend, 0},
                        {slope * perStep, (centredSlope(v, i + 1) - slope) * perStep, 0, 0}});
      } else {
        const Cubic c = hermite(v, i);
        rows.push_back({c, {c[1] * perStep, 2 * c[2] * perStep, 3 * c[3] * perStep, 0}});
      }
    }
  }
  const bool comd = convention == Convention::comd;
  return {.rows = placed(rows, place),
          .intervals = intervals,
          .inverseStep = perStep,
          .lowest = comd ? 0 : std::numeric_limits<double>::lowest(),
          .highest = comd ? (intervals - 1) * functions.densityStep : tableEnd,
          .highestPoint = static_cast<double>(comd ? intervals - 1 : intervals),
          .tableEnd = tableEnd};
}

/// The intervals from r = 0 up to where a pairing's density and energy are in the range of their
/// sums. The force's table holds a wall there, so that such a pair, or two atoms at one place, fail
/// the one range check that the inner loops make.
template <class Real>
int walledIntervals(const EamData& functions, int pairing, Convention convention,
                    double densityRange) {
  const double densityLimit = 0.99 * FixedPoint<Real>(densityRange).termLimit();
  const double energyLimit = 0.99 * FixedPoint<Real>(energyRange<Real>).termLimit();
  const Points& pair = functions.pair[pairing];
  int point = std::min(static_cast<int>(functions.cutoff / functions.distanceStep),
                       static_cast<int>(pair.size()) - 1);
  for (; point > 0; --point) {
    const double divisor = convention == Convention::lammps ? point * functions.distanceStep : 1;
    if (std::abs(pair[point] / divisor) > energyLimit)
      return point + 3;  // as far as stencils reach
    if (std::abs(functions.density[pairing][point]) > densityLimit) return point + 3;
  }
  const bool soundAtZero =
      std::abs(pair[0]) <= energyLimit && std::abs(functions.density[pairing][0]) <= densityLimit;
  return soundAtZero ? 1 : 3;
}

template <class Real>
void fillTables(PointTable<Real>& values, SlopeTable<Real>& slopes, const EamData& functions,
                double densityRange, const TablePlacer& place) {
  const int intervals = static_cast<int>(functions.cutoff / functions.distanceStep) + 2;
  const int pairings = static_cast<int>(functions.pair.size());
  std::vector<Real> numbers;
  for (const auto* tables : {&functions.density, &functions.pair}) {
    for (const Points& v : *tables) {
      for (int i = -1; i <= intervals; ++i) numbers.push_back(static_cast<Real>(pointAt(v, i)));
    }
  }
  values = {placed(numbers, place), 2 * pairings, intervals};

  numbers.clear();
  for (int pairing = 0; pairing < pairings; ++pairing) {
    const int walled = walledIntervals<Real>(functions, pairing, Convention::comd, densityRange);
    for (int i = 0; i <= intervals; ++i) {
      const auto slope = [&](const Points& v) {
        return static_cast<Real>(tamed(centredSlope(v, i) / functions.distanceStep));
      };
      numbers.push_back(i < walled ? static_cast<Real>(wall) : slope(functions.pair[pairing]));
      numbers.push_back(slope(functions.density[pairing]));
    }
  }
  slopes = {placed(numbers, place), pairings, intervals};
}

template <class Real>
void fillTables(CubicTable<Real>& values, SlopeTable<Real>& /*slopes*/, const EamData& functions,
                double densityRange, const TablePlacer& place) {
  const int intervals = std::min(static_cast<int>(functions.cutoff / functions.distanceStep) + 2,
                                 static_cast<int>(functions.pair[0].size()));
  std::vector<Real> numbers;
  for (const auto* tables : {&functions.density, &functions.pair}) {
    for (int pairing = 0; pairing < std::ssize(*tables); ++pairing) {
      const int walled =
          walledIntervals<Real>(functions, pairing, Convention::lammps, densityRange);
      for (int i = 0; i < intervals; ++i) {
        const Cubic c =
            i < walled && tables == &functions.pair ? Cubic{wall} : hermite((*tables)[pairing], i);
        numbers.insert(numbers.end(), c.begin(), c.end());
      }
    }
  }
  values = {placed(numbers, place), 2 * static_cast<int>(functions.pair.size()), intervals};
}

template <class Real, Convention Rules, bool Alloy>
Evaluator makeEam(const EamData& data, const TablePlacer& place) {
  const EamData functions = functionsOf(data, Rules);
  const double tableEnd = static_cast<double>(data.embedding[0].size() - 1) * data.densityStep;
  Eam<Real, Rules, Alloy> eam;
  eam.embedding = makeEmbedding(functions, tableEnd, Rules, place);
  // The range comes from F's table, since real files hold 1e12 in ρ(r) at small r.
  eam.densityRange = std::ldexp(isDouble<Real> ? 8 : 16, std::ilogb(tableEnd));
  fillTables(eam.values, eam.slopes, functions, eam.densityRange, place);
  eam.cutoffSquared = static_cast<Real>(data.cutoff * data.cutoff);
  if (Rules == Convention::lammps) eam.cutoffSquared = std::nextafter(eam.cutoffSquared, Real(0));
  eam.inverseStep = static_cast<Real>(1 / data.distanceStep);
  eam.lastPoint = static_cast<Real>(functions.pair[0].size() - 1);
  eam.speciesCount = static_cast<int>(data.elements.size());
  while (eam.speciesMask < eam.speciesCount - 1) eam.speciesMask = 2 * eam.speciesMask + 1;
  return eam;
}

template <class Real, Convention Rules>
Evaluator makeEam(const EamData& data, const TablePlacer& place) {
  return data.elements.size() > 1 ? makeEam<Real, Rules, true>(data, place)
                                  : makeEam<Real, Rules, false>(data, place);
}

template <class Real>
Evaluator makeEam(const EamData& data, Convention convention, const TablePlacer& place) {
  return convention == Convention::comd ? makeEam<Real, Convention::comd>(data, place)
                                        : makeEam<Real, Convention::lammps>(data, place);
}

}  // namespace

Evaluator makeEamEvaluator(const EamData& data, Convention convention, Precision precision,
                           const TablePlacer& place) {
  return precision == Precision::mixed ? makeEam<float>(data, convention, place)
                                       : makeEam<double>(data, convention, place);
}

}  // namespace comd
