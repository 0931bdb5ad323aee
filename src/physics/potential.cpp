#include "physics/potential.hpp"

#include <memory>

#include "physics/eam_tables.hpp"
#include "physics/site_evaluator.hpp"
#include "support/hash.hpp"

namespace comd {
namespace {

std::uint64_t fingerprintOf(const EamData& data) {
  std::uint64_t hash = 0;
  const auto add = [&](double number) { hash = extendHash(hash, bitsOf(number)); };
  for (const double number : {data.densityStep, data.distanceStep, data.cutoff}) add(number);
  for (const Element& element : data.elements) add(element.mass);
  for (const auto* tables :
       {&data.embedding, &data.density, &data.pair, &data.dipole, &data.quadrupole}) {
    for (const EamData::Table& table : *tables) {
      for (const double number : table) add(number);
    }
  }
  return hash;
}

/// A potential whose evaluator needs no tables and no arguments.
template <template <class> class Formula>
Potential closedForm() {
  return {.name = Formula<double>::name,
          .elements = {Formula<double>::element()},
          .cutoff = Formula<double>::cutoff,
          .passes = Formula<double>::passes,
          .makeEvaluator = [](Precision precision, const TablePlacer& /*place*/) -> Evaluator {
            if (precision == Precision::mixed) return Formula<float>{};
            return Formula<double>{};
          }};
}

template <template <class> class... Formulas>
std::map<std::string, Potential> closedForms(Catalogue<Formulas...> /*list*/) {
  return {{Formulas<double>::key, closedForm<Formulas>()}...};
}

}  // namespace

const std::map<std::string, Potential>& pairPotentials() {
  static const std::map<std::string, Potential> potentials = closedForms(AllFormulas{});
  return potentials;
}

Potential eamPotential(EamData data, Convention convention, bool wide, bool asSiteEnergy) {
  const auto shared = std::make_shared<const EamData>(std::move(data));
  Potential potential{.name = "EAM",
                      .elements = shared->elements,
                      .cutoff = shared->cutoff,
                      .passes = eamPasses,
                      .wide = wide,
                      .fingerprint = fingerprintOf(*shared),
                      .makeEvaluator =
                          [=](Precision precision, const TablePlacer& place) {
                            return makeEamEvaluator(*shared, convention, precision, wide, place);
                          },
                      .tablePoints = 2 * shared->pair.size() * shared->pair[0].size()};
  if (shared->format == EamFormat::adp) potential.name = "ADP";
  if (shared->format == EamFormat::adp || asSiteEnergy) {
    potential.passes = onlyForcePass;
    potential.makeSiteEvaluator = [=](Precision precision, const TablePlacer& place) {
      return makeAdpEvaluator(*shared, convention, precision, wide, place);
    };
  }
  return potential;
}

}  // namespace comd
