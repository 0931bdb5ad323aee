// CoMD and LAMMPS read the same file with different constants, interpolation and table ends.
// Both sets of rules are here; docs/potentials.md states them.
#include "physics/eam_tables.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "physics/exact_sums.hpp"
#include "physics/site_evaluator.hpp"
#include "physics/splines.hpp"
#include "physics/units.hpp"

namespace comd {
namespace {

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
  for (auto* tables :
       {&data.embedding, &data.density, &data.pair, &data.dipole, &data.quadrupole}) {
    for (Points& points : *tables) {
      points = tamed(points);
      if (funcfl && convention == Convention::lammps) points.pop_back();
    }
  }
  return data;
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
        const Cubic c = cubicAt(v, i);
        rows.push_back({c, {c[1] * perStep, 2 * c[2] * perStep, 3 * c[3] * perStep, 0}});
      }
    }
  }
  const bool comd = convention == Convention::comd;
  const double straightFrom =
      functions.format == EamFormat::adp ? HUGE_VAL : tableEnd;  // as in LAMMPS
  return {.rows = placed(rows, place),
          .intervals = intervals,
          .inverseStep = perStep,
          .lowest = comd ? 0 : std::numeric_limits<double>::lowest(),
          .highest = comd ? (intervals - 1) * functions.densityStep : straightFrom,
          .highestPoint = static_cast<double>(comd ? intervals - 1 : intervals),
          .tableEnd = tableEnd};
}

/// The largest terms that the sums of a precision hold.
struct TermLimits {
  double density, energy;
};

/// A function of r, which gets one section in each table.
struct Section {
  const Points* points;
  /// Close to r = 0 a density or an energy may be past its limit. A pair function's derivative
  /// holds a wall in so many intervals, so that such a pair, or two atoms at one place, fail the
  /// one range check that the inner loops make.
  int walled = 0;
};

/// In the order of eam_interpolation.hpp.
struct Sections {
  std::vector<Section> all;
  int densities = 0;
};

/// The intervals from r = 0 up to where a pairing's density and energy are within their limits.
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

Sections sectionsOf(const EamData& functions, Convention convention, const TermLimits& limits) {
  const int species = static_cast<int>(functions.elements.size());
  std::vector<Section> all;
  bool byTaker = false;
  for (int taker = 0; taker < species; ++taker) {
    for (int giver = 0; giver < species; ++giver) {
      all.push_back({&functions.density[giver * species + taker]});
      byTaker = byTaker || *all.back().points != *all[giver].points;
    }
  }
  if (!byTaker) all.resize(species);
  for (int a = 0; a < species && !functions.dipole.empty(); ++a) {
    for (int b = 0; b <= a; ++b) {
      for (const auto* angular : {&functions.dipole, &functions.quadrupole})
        all.push_back({&(*angular)[a * species + b]});
    }
  }
  const int densities = static_cast<int>(all.size());
  const auto walled = [&](int giver, int taker) {
    return walledIntervals(functions, giver * species + taker, convention, limits);
  };
  for (int a = 0; a < species; ++a) {
    for (int b = 0; b <= a; ++b)
      all.push_back({&functions.pair[a * species + b], std::max(walled(a, b), walled(b, a))});
  }
  return {all, densities};
}

template <class TableType>
TableType makeTable(const std::vector<typename TableType::Real>& numbers, int sections,
                    int densities, int intervals, const TablePlacer& place) {
  TableType table;
  table.sections = sections;
  table.intervals = intervals;
  table.densities = densities;
  int lastUsed = 0;  // cell of any density
  for (int k = 0; k < densities * table.cellsPerSection() * table.width; ++k) {
    if (numbers[k] != 0) lastUsed = std::max(lastUsed, k / table.width % table.cellsPerSection());
  }
  table.densityIntervals = std::min(lastUsed / table.stride + 2, intervals);
  table.numbers = placed(numbers, place);
  return table;
}

/// An alloy has no such table.
template <class Apart>
SideBySide<Apart> sideBySide(const Apart& apart, const std::vector<typename Apart::Real>& numbers,
                             const TablePlacer& place) {
  if (apart.sections != 2) return {};
  std::vector<typename Apart::Real> both;
  for (int cell = 0; cell < apart.cellsPerSection(); ++cell) {
    for (const int section : {1, 0}) {
      const auto first = numbers.begin() + (section * apart.cellsPerSection() + cell) * apart.width;
      both.insert(both.end(), first, first + apart.width);
    }
  }
  return makeTable<SideBySide<Apart>>(both, 1, 1, apart.intervals, place);
}

/// Of an interpolation with a table of derivatives of its own.
template <class Interpolation, class Real>
Interpolation withDerivatives(const std::vector<Real>& values, const std::vector<Real>& derivatives,
                              int sections, int densities, int intervals, Real inverseStep,
                              const TablePlacer& place) {
  const auto apart = makeTable<decltype(Interpolation::derivatives)>(derivatives, sections,
                                                                     densities, intervals, place);
  return {makeTable<decltype(Interpolation::values)>(values, sections, densities, intervals, place),
          apart, sideBySide(apart, derivatives, place), inverseStep};
}

ComdInterpolation comdTables(const EamData& functions, const TermLimits& limits,
                             const TablePlacer& place) {
  const auto [sections, densities] = sectionsOf(functions, Convention::comd, limits);
  const int intervals = static_cast<int>(functions.cutoff / functions.distanceStep) + 2;
  Points values, derivatives;
  for (const auto& [points, walled] : sections) {
    for (int i = -1; i <= intervals; ++i) values.push_back(pointAt(*points, i));
    for (int i = 0; i <= intervals; ++i)
      derivatives.push_back(i < walled ? wall
                                       : centredDifference(*points, i) / functions.distanceStep);
  }
  return withDerivatives<ComdInterpolation>(values, derivatives, std::ssize(sections), densities,
                                            intervals, 1 / functions.distanceStep, place);
}

LammpsInterpolation lammpsTables(const EamData& functions, const TermLimits& limits,
                                 const TablePlacer& place) {
  const auto [sections, densities] = sectionsOf(functions, Convention::lammps, limits);
  const int points = static_cast<int>(functions.pair[0].size());
  // Rounding can put a pair just into the interval after the cutoff's, which needs its second knot.
  const int intervals =
      std::min(static_cast<int>(functions.cutoff / functions.distanceStep) + 3, points);
  Points values;
  for (const Section& section : sections) {
    for (int i = 0; i < intervals; ++i) {
      const Cubic c = i < section.walled ? Cubic{wall} : cubicAt(*section.points, i);
      values.insert(values.end(), c.begin(), c.end());
    }
  }
  return {
      .values = makeTable<HermiteTable>(values, std::ssize(sections), densities, intervals, place),
      .inverseStep = 1 / functions.distanceStep,
      .lastPoint = points - 1.0};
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
  const int densities = exact.values.densities;
  const DirectReader<decltype(exact.values)> readValues{exact.values};
  const DirectReader<decltype(exact.derivatives)> readDerivatives{exact.derivatives};

  std::vector<float> values, derivatives;
  for (int section = 0; section < exact.values.sections; ++section) {
    const bool density = section < densities;
    for (int i = 0; i < intervals; ++i) {
      fit(values, cubicPoints, i, [&](const Radial<double>& r) {
        const auto window = readValues(section, r.interval);
        return density ? exact.density(window, r) : exact.energy(window, r);
      });
      fit(derivatives, linePoints, i, [&](const Radial<double>& r) {
        const auto window = readDerivatives(section, r.interval);
        if (density) return exact.forceOverR(exact.densityDerivative(window, r), r);
        return i == 0 ? wall : exact.forceOverR(exact.pairDerivative(window, r), r);
      });
    }
  }
  return withDerivatives<MixedInterpolation>(values, derivatives, exact.values.sections, densities,
                                             intervals, inverseStep, place);
}

int angularSections(const EamData& data) {
  const auto species = static_cast<int>(data.elements.size());
  return data.dipole.empty() ? 0 : species * (species + 1);
}

/// By pairing; null if no pairing is.
template <class Real>
const Real* angularPairings(const EamData& data, const TablePlacer& place) {
  const std::size_t species = data.elements.size();
  const auto isUsed = [](const Points& v) { return std::ranges::count(v, 0.0) < std::ssize(v); };
  std::vector<Real> flags;
  for (std::size_t a = 0; a < species && !data.dipole.empty(); ++a) {
    for (std::size_t b = 0; b <= a; ++b)
      flags.push_back(isUsed(data.dipole[a * species + b]) ||
                      isUsed(data.quadrupole[a * species + b]));
  }
  return std::ranges::count(flags, 1) > 0 ? placed(flags, place) : nullptr;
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
  if (species == 1 && data.dipole.empty())  // that one counts on having just two sections
    return Eam<Interpolation, false>{tables, embedding, densityRange, cutoffSquared};
  const auto mask = static_cast<std::int32_t>(std::bit_ceil(data.elements.size()) - 1);
  const int takerStride = tables.values.densities - angularSections(data) > species ? species : 0;
  return Eam<Interpolation, true>{tables,  embedding, densityRange, cutoffSquared,
                                  species, mask,      takerStride};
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

SiteEvaluator makeAdpEvaluator(const EamData& data, Convention convention, Precision precision,
                               bool wide, const TablePlacer& place) {
  return std::visit(
      [&]<class Formula>(const Formula& eam) -> SiteEvaluator {
        if constexpr (hasEarlierPass<Formula>) {
          return {Overlaid<Adp<decltype(eam.tables)>>{
              {eam.tables, eam.embedding, eam.cutoffSquared, eam.takerStride,
               eam.tables.values.densities - angularSections(data),
               angularPairings<typename Formula::Real>(data, place)}}};
        }
        return {};
      },
      makeEamEvaluator(data, convention, precision, wide, place));
}

}  // namespace comd
