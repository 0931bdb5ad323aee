#include "api/calculator.hpp"

#include "binding.hpp"

namespace comd::python {
namespace {

void createCalculator(Calculator* place, const Config& config, nb::handle atoms) {
  const std::shared_ptr<const Structure> structure = structureOf(atoms, {});
  const Caller caller = thisCaller();
  const nb::gil_scoped_release unlocked;
  new (place) Calculator(config, structure, caller, Communicator::world());
}

bool moveTo(Calculator& calculator, nb::handle atoms) {
  const std::shared_ptr<const Structure> structure = structureOf(atoms, {});
  const nb::gil_scoped_release unlocked;
  return calculator.moveTo(*structure);
}

nb::list firstAppearances(
    const nb::ndarray<const std::int64_t, nb::ndim<1>, nb::device::cpu>& numbers) {
  std::vector<std::int64_t> seen;
  nb::list order;
  for (std::size_t k = 0; k < numbers.size() && seen.size() <= mostSpecies; ++k) {
    if (std::ranges::count(seen, numbers(k)) == 0) order.append(seen.emplace_back(numbers(k)));
  }
  return order;
}

nb::dict resultsOf(Calculator& calculator, bool withStress) {
  Calculator::Results found;
  {
    const nb::gil_scoped_release unlocked;
    found = calculator.results(withStress);
  }
  nb::dict results;
  results["past_table"] = found.pastTable;
  results["energy"] = found.energy;
  results["free_energy"] = found.energy;
  results["energies"] = toNumpy<double>(std::move(found.energies));
  results["forces"] = toNumpy<double>(std::move(found.forces));
  if (withStress) {
    results["stress"] = toNumpy<double>(std::vector(found.stress.begin(), found.stress.end()));
    results["stresses"] = toNumpy<double>(std::move(found.stresses));
  }
  return results;
}

}  // namespace

void bindCalculator(nb::module_& module) {
  module.def("first_appearances", firstAppearances);
  nb::class_<Calculator>(module, "Calculator")
      .def("__init__", createCalculator)
      .def("move_to", moveTo)
      .def("results", resultsOf)
      .def_prop_ro("warnings", [](const Calculator& calculator) {
        return textsOf(calculator.system().warnings);
      });
}

}  // namespace comd::python
