#include "checks/table_errors.hpp"

#include <fmt/core.h>

#include "checks/plain_step.hpp"
#include "physics/exact_sums.hpp"

namespace comd {
namespace {

const Embedding* embeddingOf(const Evaluator& evaluator) {
  return std::visit(
      []<class Formula>(const Formula& formula) -> const Embedding* {
        if constexpr (hasEarlierPass<Formula>) return &formula.embedding;
        return nullptr;
      },
      evaluator);
}

/// One side of a pair.
struct Partner {
  std::uint8_t species;
  double embeddingDerivative;
};

/// dE/dr in eV/Å.
double pairForce(const Evaluator& evaluator, double r, const Partner& a, const Partner& b) {
  return std::visit(
      [&]<class Formula>(const Formula& formula) -> double {
        using Real = typename Formula::Real;
        Pair<Real> pair{.squared = static_cast<Real>(r * r)};
        if constexpr (hasEarlierPass<Formula>) {
          pair.myTag = formula.tag(a.embeddingDerivative, &a.species);
          pair.otherTag = formula.tag(b.embeddingDerivative, &b.species);
        }
        const DirectReader<decltype(formula.forceTable())> reader{formula.forceTable()};
        return r * formula.force(formula.locate(pair.squared), pair, reader);
      },
      evaluator);
}

constexpr auto keepSteeper = [](double& kept, const double& other) {
  if (std::pair(std::abs(other), other) > std::pair(std::abs(kept), kept)) kept = other;
};

struct ForceError {
  double distance = 0;  // Å
  double exact = 0, mixed = 0;
};

/// The farthest that matters. It walks in from the cutoff, until coming any closer would cost a
/// pair more than `energy`.
ForceError outermostError(const Evaluator& exact, const Evaluator& mixed, double cutoff,
                          const Partner& a, const Partner& b, double energy) {
  constexpr double stride = 1e-4;     // Å; no table is finer by much
  constexpr double tolerance = 0.05;  // eV/Å, or that share of a force over 1 eV/Å
  double climbed = 0;                 // eV above the bottom of the well
  for (double r = cutoff - stride; r > stride; r -= stride) {
    const ForceError here{r, pairForce(exact, r, a, b), pairForce(mixed, r, a, b)};
    climbed = std::max(0.0, climbed - here.exact * stride);
    // A pair at the wall in front of the range of the sums fails the run.
    if (climbed > energy || std::abs(here.mixed) > Ranges<float>{}.force()) break;
    if (std::abs(here.mixed - here.exact) > tolerance * std::max(1.0, std::abs(here.exact)))
      return here;
  }
  return {};
}

}  // namespace

double meanEnergyOutsideForces(const Evaluator& evaluator, std::span<const AtomRecord> atoms,
                               const Communicator& ranks) {
  const Embedding& embedding = *embeddingOf(evaluator);
  WideSum sum;  // exact, so that it is the same on any ranks
  for (const auto& [state, result] : atoms)
    sum += WideSum(embedding.energyOutsideForces(static_cast<int>(state.species), result.density));
  return ranks.sum(sum).value() / static_cast<double>(ranks.sum(atoms.size()));
}

std::optional<std::string> resamplingWarning(const RunSetup& setup, const Evaluator& mixed,
                                             std::span<const AtomRecord> atoms) {
  const Embedding& embedding = *embeddingOf(mixed);
  const std::vector<Element>& elements = setup.potential.elements;
  BySpecies<double> steepest{};  // F', which scales any error in the density
  double hottest = 1.5 * units::boltzmann * setup.settings.temperatureAt(INT64_MAX);
  hottest = std::max(hottest, 1.5 * units::boltzmann * setup.settings.targetTemperature);
  for (const auto& [atom, result] : atoms) {
    const double derivative = embedding(static_cast<int>(atom.species), result.density).derivative;
    keepSteeper(steepest[atom.species], derivative);
    hottest = std::max(hottest, 0.5 * massOf(setup, atom) * dot(atom.velocity, atom.velocity));
  }
  std::vector<Partner> partners;
  for (std::size_t species = 0; species < elements.size(); ++species) {
    partners.push_back(
        {static_cast<std::uint8_t>(species), setup.ranks.reduced(steepest[species], keepSteeper)});
  }
  const double reachable = 2 + 5 * setup.ranks.max(hottest);  // eV; heat stays far below this

  const HostEvaluator exact(setup.potential, Precision::fp64);
  ForceError outermost;
  std::string pairing;
  for (const Partner& a : partners) {
    for (const Partner& b : std::span(partners).subspan(a.species)) {
      const ForceError error =
          outermostError(*exact, mixed, setup.potential.cutoff, a, b, reachable);
      if (error.distance <= outermost.distance) continue;
      outermost = error;
      pairing = elements[a.species].name + "-" + elements[b.species].name;
    }
  }
  if (pairing.empty()) return {};
  return fmt::format(
      "the potential's table is too rough for mixed precision: at {:.3f} Angstroms the force of a "
      "{} pair is {:.3g} eV/Angstrom, and {:.3g} in double; use --precision double",
      outermost.distance, pairing, outermost.mixed, outermost.exact);
}

}  // namespace comd
