// A pair force is the pair function's part, plus each atom's F' times a part from the density. Both
// are polynomials of low order within an interval of the tables, so 16 samples in each find their
// largest values to well within a factor of 2. Each gets a quarter of what is allowed.
#include "physics/safe_zone.hpp"

#include "physics/passes.hpp"

namespace comd {
namespace {

template <class Formula>
SafeZone zoneOf(const Formula& formula, const Potential& potential, double closest) {
  using Real = typename Formula::Real;
  const ForcePass<Formula, true> forcePass{formula};
  const double share = isDouble<Real> ? SafeZone::mostSteps * 0x1p-51 : 1;  // of a range
  const DirectReader<decltype(formula.forceTable())> reader{formula.forceTable()};
  const double step = potential.cutoff / (16.0 * std::max(reader.table.intervals, 100));
  const auto species = static_cast<std::uint8_t>(potential.elements.size());

  SafeZone zone{potential.cutoff};
  double largestTag = HUGE_VAL;
  for (double r = potential.cutoff; zone.closest > closest; r -= step) {
    // The limit is on the force over r, and holds at the cutoff. Closer in, a term is smaller.
    const double allowed = std::min(1.0, share * potential.cutoff / r) * forcePass.termLimit / 4;
    Pair<Real> pair{.squared = static_cast<Real>(r * r)};
    const Radial<Real> radial = formula.locate(pair.squared);
    for (int pairing = 0; pairing < species * species; ++pairing) {
      const auto forceOverR = [&](double myDerivative) -> double {
        if constexpr (hasEarlierPass<Formula>) {
          const std::array<std::uint8_t, 2> kinds{std::uint8_t(pairing / species),
                                                  std::uint8_t(pairing % species)};
          pair.myTag = formula.tag(myDerivative, &kinds[0]);
          pair.otherTag = formula.tag(0, &kinds[1]);
        }
        return formula.force(radial, pair, reader);
      };
      if (!(std::abs(forceOverR(0)) <= allowed)) return zone;
      if constexpr (hasEarlierPass<Formula> && isDouble<Real>) {
        const DensityPass<Formula, true> pass{formula};
        const DirectReader<decltype(pass.table())> values{pass.table()};
        if (!(pass.terms(pair, radial, true, values).checked <= 0.9 * share)) return zone;
      } else if constexpr (isDouble<Real>) {
        if (!(forcePass.energy.shareOf(formula.energy(radial, pair, reader)) <= 0.9 * share))
          return zone;
      }
      constexpr double probe = 0x1p20;  // large, so that rounding the other part hides nothing
      const double densityPart = std::abs(forceOverR(probe) - forceOverR(0)) / probe;
      largestTag = std::min(largestTag, allowed / (2 * std::max(densityPart, 1e-20)));
    }
    zone = {std::max(r, closest), largestTag};
  }
  return zone;
}

}  // namespace

SafeZone findSafeZone(const Potential& potential, Precision precision, double closest) {
  const HostEvaluator evaluator(potential, precision);
  return std::visit([&](const auto& formula) { return zoneOf(formula, potential, closest); },
                    *evaluator);
}

}  // namespace comd
