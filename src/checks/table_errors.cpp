#include "checks/table_errors.hpp"

#include <fmt/core.h>

#include "checks/plain_step.hpp"
#include "physics/exact_sums.hpp"

namespace comd {
namespace {

const Embedding* embeddingOf(const Evaluator& evaluator) {
  return std::visit(
      []<class Formula>(const Formula& formula) -> const Embedding* {
        if constexpr (Formula::embeds) return &formula.embedding;
        return nullptr;
      },
      evaluator);
}

/// Exact, so that it is the same on any ranks.
struct Mean {
  WideSum sum;
  std::uint64_t count = 0;

  void add(double value) { merge({WideSum(value), 1}); }
  void merge(const Mean& other) {
    sum += other.sum;
    count += other.count;
  }
  double value() const { return count > 0 ? sum.value() / static_cast<double>(count) : 0; }
};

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
        if constexpr (Formula::embeds) {
          pair.myTag = formula.tag(a.embeddingDerivative, &a.species);
          pair.otherTag = formula.tag(b.embeddingDerivative, &b.species);
        }
        const DirectReader<decltype(formula.forceTable())> reader{formula.forceTable()};
        return r * formula.force(formula.locate(pair.squared), pair, reader);
      },
      evaluator);
}

struct ForceError {
  double distance = 0, exact = 0, mixed = 0;

  double size() const { return std::abs(mixed - exact); }
};

/// Walks in from the cutoff, until coming any closer would cost a pair more than `energy`.
ForceError largestError(const Evaluator& exact, const Evaluator& mixed, double cutoff,
                        const Partner& a, const Partner& b, double energy) {
  constexpr double stride = 1e-4;     // Å; no table is finer by much
  constexpr double tolerance = 0.05;  // eV/Å, or that share of a force over 1 eV/Å
  ForceError largest;
  double climbed = 0;  // eV above the bottom of the well
  for (double r = cutoff - stride; r > stride && climbed < energy; r -= stride) {
    const ForceError here{r, pairForce(exact, r, a, b), pairForce(mixed, r, a, b)};
    climbed = std::max(0.0, climbed - here.exact * stride);
    const bool matters = here.size() > tolerance * std::max(1.0, std::abs(here.exact));
    if (matters && climbed < energy && here.size() > largest.size()) largest = here;
  }
  return largest;
}

}  // namespace

double meanEnergyOutsideForces(const Evaluator& evaluator, std::span<const AtomRecord> atoms,
                               const Communicator& ranks) {
  const Embedding& embedding = *embeddingOf(evaluator);
  Mean mean;
  for (const auto& [state, result] : atoms)
    mean.add(embedding.energyOutsideForces(static_cast<int>(state.species), result.density));
  return ranks.merged(mean).value();
}

std::optional<std::string> resamplingWarning(const RunSetup& setup, const Evaluator& mixed,
                                             std::span<const AtomRecord> atoms) {
  const Embedding& embedding = *embeddingOf(mixed);
  const PlainStep plain(setup);
  const std::vector<Element>& elements = setup.potential.elements;
  std::vector<Mean> derivatives(elements.size());
  double hottest = 1.5 * units::boltzmann * setup.method.temperature;
  for (const auto& [atom, result] : atoms) {
    derivatives[atom.species].add(
        embedding(static_cast<int>(atom.species), result.density).derivative);
    hottest = std::max(hottest, 0.5 * plain.massOf(atom) * dot(atom.velocity, atom.velocity));
  }
  std::vector<Partner> partners;
  for (const Mean& mean : derivatives) {
    partners.push_back(
        {static_cast<std::uint8_t>(partners.size()), setup.ranks.merged(mean).value()});
  }
  const double reachable =
      2 + 5 * setup.ranks.max(hottest);  // eV; thermal collisions stay far below

  const HostEvaluator exact(setup.potential, Precision::fp64);
  ForceError largest;
  std::string pairing;
  for (const Partner& a : partners) {
    for (const Partner& b : std::span(partners).subspan(a.species)) {
      const ForceError error = largestError(*exact, mixed, setup.potential.cutoff, a, b, reachable);
      if (error.size() <= largest.size()) continue;
      largest = error;
      pairing = elements[a.species].name + "-" + elements[b.species].name;
    }
  }
  if (pairing.empty()) return {};
  return fmt::format(
      "the potential's table is too rough for mixed precision: at {:.3f} Angstroms the force of a "
      "{} pair is {:.3g} eV/Angstrom, and {:.3g} in double; use --precision double",
      largest.distance, pairing, largest.mixed, largest.exact);
}

}  // namespace comd
