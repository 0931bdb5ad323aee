// CoMD and LAMMPS read the same file with different constants, interpolation and table ends.
// Both sets of rules are here; docs/materials.md states them.
#include "physics/eam_tables.hpp"

#include <algorithm>
#include <bit>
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
double centredDifference(const Points& v, int i) {
  return (pointAt(v, i + 1) - pointAt(v, i - 1)) / 2;
}

/// LAMMPS's derivative at a point: fourth order where there is room.
double knotDerivative(const Points& v, int i) {
  const int last = static_cast<int>(v.size()) - 1;
  if (i == 0) return v[1] - v[0];
  if (i == last) return v[last] - v[last - 1];
  if (i == 1 || i == last - 1) return centredDifference(v, i);
  return (v[i - 2] - v[i + 2] + 8 * (v[i + 1] - v[i - 1])) / 12;
}

/// The Hermite cubic from point i to the next. The last point has only a value and a derivative.
Cubic hermite(const Points& v, int i) {
  const double start = knotDerivative(v, i);
  if (i + 1 == std::ssize(v)) return {v[i], start, 0, 0};
  const double end = knotDerivative(v, i + 1);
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
        const double derivative = centredDifference(v, i);
        const double bend = (v[i + 1] + pointAt(v, i - 1) - 2 * v[i]) / 2;
        rows.push_back(
            {{v[i], derivative, bend, 0},
             {derivative * perStep, (centredDifference(v, i + 1) - derivative) * perStep, 0, 0}});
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

/// The largest terms that the sums of a precision hold.
struct TermLimits {
  double density, energy;
};

/// The intervals from r = 0 up to where a pairing's density and energy are within their limits. The
/// force's table holds a wall there, so that such a pair, or two atoms at one place, fail the one
/// range check that the inner loops make.
int walledIntervals(const EamData& functions, int pairing, Convention convention,
                    const TermLimits& limits) {
  const Points& pair = functions.pair[pairing];
  const int last = static_cast<int>(pair.size()) - 1;
  for (int point = std::min(static_cast<int>(functions.cutoff / functions.distanceStep), last);
       point >= 0; --point) {
    const double divisor =
        convention == Convention::lammps ? std::max(point, 1) * functions.distanceStep : 1;
    if (std::abs(pair[point] / divisor) > 0.99 * limits.energy ||
        std::abs(functions.density[pairing][point]) > 0.99 * limits.density) {
      return point + 3;  // as far as a stencil reaches
    }
  }
  return 1;
}

ComdInterpolation comdTables(const EamData& functions, const TermLimits& limits,
                             const TablePlacer& place) {
  const int intervals = static_cast<int>(functions.cutoff / functions.distanceStep) + 2;
  const int pairings = static_cast<int>(functions.pair.size());
  Points values, derivatives;
  for (const auto* tables : {&functions.density, &functions.pair}) {
    for (const Points& v : *tables) {
      for (int i = -1; i <= intervals; ++i) values.push_back(pointAt(v, i));
    }
  }
  for (int pairing = 0; pairing < pairings; ++pairing) {
    const int walled = walledIntervals(functions, pairing, Convention::comd, limits);
    for (int i = 0; i <= intervals; ++i) {
      derivatives.push_back(i < walled ? wall
                                       : centredDifference(functions.pair[pairing], i) /
                                             functions.distanceStep);
      derivatives.push_back(i < walled ? 0
                                       : centredDifference(functions.density[pairing], i) /
                                             functions.distanceStep);
    }
  }
  return {{placed(values, place), 2 * pairings, intervals},
          {placed(derivatives, place), pairings, intervals},
          1 / functions.distanceStep};
}

LammpsInterpolation lammpsTables(const EamData& functions, const TermLimits& limits,
                                 const TablePlacer& place) {
  const int points = static_cast<int>(functions.pair[0].size());
  const int intervals =
      std::min(static_cast<int>(functions.cutoff / functions.distanceStep) + 2, points);
  const int pairings = static_cast<int>(functions.pair.size());
  Points values;
  for (int section = 0; section < 2 * pairings; ++section) {
    const bool isPair = section >= pairings;
    const int pairing = section % pairings;
    const int walled = isPair ? walledIntervals(functions, pairing, Convention::lammps, limits) : 0;
    for (int i = 0; i < intervals; ++i) {
      const Cubic c = i < walled
                          ? Cubic{wall}
                          : hermite((isPair ? functions.pair : functions.density)[pairing], i);
      values.insert(values.end(), c.begin(), c.end());
    }
  }
  return {
      {placed(values, place), 2 * pairings, intervals}, 1 / functions.distanceStep, points - 1.0};
}

/// The polynomial in t that meets `function(t)` at the Gauss points between 0 and `end`, so that
/// its error averages to nothing. One that touches the wall is the wall.
template <std::size_t Count, class Function>
void appendFit(std::vector<float>& table, const std::array<double, Count>& gaussPoints, double end,
               const Function& function) {
  std::array<double, Count> x{}, c{};
  bool walled = false;
  for (std::size_t k = 0; k < Count; ++k) {
    x[k] = end * (1 + gaussPoints[k]) / 2;
    c[k] = function(x[k]);
    walled = walled || std::abs(c[k]) > 1e12;
  }
  for (std::size_t order = 1; order < Count; ++order) {  // Newton's divided differences
    for (std::size_t k = Count - 1; k >= order; --k)
      c[k] = (c[k] - c[k - 1]) / (x[k] - x[k - order]);
  }
  for (std::size_t node = Count - 1; node-- > 0;) {  // multiplied out
    for (std::size_t k = node; k + 1 < Count; ++k) c[k] -= x[node] * c[k + 1];
  }
  for (std::size_t k = 0; k < Count; ++k)
    table.push_back(static_cast<float>(!walled ? c[k] : k == 0 ? wall : 0));
}

/// `exact` must have its tables on the host.
template <class Interpolation>
MixedInterpolation mixedTables(const Interpolation& exact, double cutoff,
                               const TablePlacer& place) {
  constexpr std::array linePoints{-0.5773502691896257, 0.5773502691896257};
  constexpr std::array cubicPoints{-0.8611363115940526, -0.3399810435848563, 0.3399810435848563,
                                   0.8611363115940526};
  // A coarse file's derivatives have kinks at its points, so those must be among the new ones.
  // LAMMPS's derivatives also bend between them.
  constexpr double wantedStep =
      std::is_same_v<Interpolation, ComdInterpolation> ? 0.0051 : 0.0026;  // Å
  const double parts = std::ceil(1 / (exact.inverseStep * wantedStep));
  const auto inverseStep =
      static_cast<float>(parts > 1 ? parts * exact.inverseStep : 1 / wantedStep);
  const double cutoffPoint = cutoff * inverseStep;
  const int intervals = static_cast<int>(std::ceil(cutoffPoint - 1e-3)) + 1;
  // The last interval lies past the cutoff, but rounding can put a pair at its very start.
  const auto fit = [&](std::vector<float>& table, const auto& points, int i, const auto& function) {
    appendFit(table, points, i + 1 < intervals ? std::min(1.0, cutoffPoint - i) : 1, [&](double t) {
      const double distance = std::min(i + t, cutoffPoint) / inverseStep;
      return function(exact.locate(distance * distance));
    });
  };
  const int pairings = exact.values.sections / 2;
  const DirectReader<decltype(exact.values)> readValues{exact.values};
  const DirectReader<decltype(exact.forceTable())> readDerivatives{exact.forceTable()};

  std::vector<float> values, derivatives;
  for (int section = 0; section < 2 * pairings; ++section) {
    for (int i = 0; i < intervals; ++i) {
      fit(values, cubicPoints, i, [&](const Radial<double>& r) {
        const auto window = readValues(section, r.interval);
        return section < pairings ? exact.density(window, r) : exact.energy(window, r);
      });
    }
  }
  for (int pairing = 0; pairing < pairings; ++pairing) {
    for (int i = 0; i < intervals; ++i) {
      fit(derivatives, linePoints, i, [&](const Radial<double>& r) {
        const auto readPair = [&] { return readDerivatives(pairings + pairing, r.interval); };
        return i == 0 ? wall
                      : exact.forceOverR(
                            exact.pairDerivative(readDerivatives(pairing, r.interval), r, readPair),
                            r);
      });
      fit(derivatives, linePoints, i, [&](const Radial<double>& r) {
        return exact.forceOverR(exact.densityDerivative(readDerivatives(pairing, r.interval), r),
                                r);
      });
    }
  }
  return {{placed(values, place), 2 * pairings, intervals},
          {placed(derivatives, place), pairings, intervals},
          inverseStep};
}

/// `makeTables(functions, limits)` gives the interpolation.
template <class Real, class MakeTables>
Evaluator makeEam(const EamData& data, Convention convention, bool wide, const TablePlacer& place,
                  const MakeTables& makeTables) {
  const EamData functions = functionsOf(data, convention);
  const double tableEnd = static_cast<double>(data.embedding[0].size() - 1) * data.densityStep;
  // The range comes from F's table, since real files hold 1e12 in ρ(r) at small r.
  const double densityRange = std::ldexp(isDouble<Real> ? 8 : 16, std::ilogb(tableEnd));
  const Ranges<Real> ranges{wide};
  const auto tables =
      makeTables(functions, TermLimits{FixedPoint<Real>(ranges.density(densityRange)).termLimit(),
                                       FixedPoint<Real>(ranges.energy()).termLimit()});
  using Interpolation = std::remove_const_t<decltype(tables)>;
  const Embedding embedding = makeEmbedding(functions, tableEnd, convention, place);
  auto cutoffSquared = static_cast<Real>(data.cutoff * data.cutoff);
  if (convention == Convention::lammps) cutoffSquared = std::nextafter(cutoffSquared, Real(0));
  const auto species = static_cast<int>(data.elements.size());
  if (species == 1)
    return Eam<Interpolation, false>{tables, embedding, densityRange, cutoffSquared};
  const auto mask = static_cast<std::int32_t>(std::bit_ceil(data.elements.size()) - 1);
  return Eam<Interpolation, true>{tables, embedding, densityRange, cutoffSquared, species, mask};
}

}  // namespace

Evaluator makeEamEvaluator(const EamData& data, Convention convention, Precision precision,
                           bool wide, const TablePlacer& place) {
  const auto make = [&](const auto& exactTables) {
    if (precision == Precision::fp64) {
      return makeEam<double>(data, convention, wide, place,
                             [&](const EamData& functions, const TermLimits& limits) {
                               return exactTables(functions, limits, place);
                             });
    }
    return makeEam<float>(
        data, convention, wide, place, [&](const EamData& functions, const TermLimits& limits) {
          HostTables host;
          return mixedTables(exactTables(functions, limits, host.placer()), data.cutoff, place);
        });
  };
  return convention == Convention::comd ? make(comdTables) : make(lammpsTables);
}

}  // namespace comd
