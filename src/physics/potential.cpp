#include "physics/potential.hpp"

#include "physics/eam_tables.hpp"
#include "support/hash.hpp"

namespace comd {
namespace {

std::uint64_t fingerprintOf(const EamData& data) {
  std::uint64_t hash = 0;
  const auto add = [&](double number) { hash = extendHash(hash, bitsOf(number)); };
  for (const double number : {data.densityStep, data.distanceStep, data.cutoff}) add(number);
  for (const Element& element : data.elements) add(element.mass);
  for (const auto* tables : {&data.embedding, &data.density, &data.pair}) {
    for (const EamData::Table& table : *tables) {
      for (const double number : table) add(number);
    }
  }
  return hash;
}

/// A potential whose evaluator needs no tables and no arguments.
template <template <class> class Formula>
Potential closedForm(const std::string& name, const Element& element) {
  return {.name = name,
          .elements = {element},
          .cutoff = Formula<double>::cutoff,
          .makeEvaluator = [](Precision precision, const TablePlacer& /*place*/) -> Evaluator {
            if (precision == Precision::mixed) return Formula<float>{};
            return Formula<double>{};
          }};
}

}  // namespace

Potential lennardJonesPotential() {
  return closedForm<LennardJones>("Lennard-Jones", {"Cu", 29, 63.55, 3.615, "fcc"});
}

Potential eamPotential(EamData data, Convention convention) {
  const auto shared = std::make_shared<const EamData>(std::move(data));
  return {.name = "EAM",
          .elements = shared->elements,
          .cutoff = shared->cutoff,
          .embeds = true,
          .fingerprint = fingerprintOf(*shared),
          .makeEvaluator = [shared, convention](Precision precision, const TablePlacer& place) {
            return makeEamEvaluator(*shared, convention, precision, place);
          }};
}

}  // namespace comd
