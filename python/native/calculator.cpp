#include "api/calculator.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding.hpp"

namespace comd::python {
namespace {

void create(Calculator* place, const TypedValues& flags, nb::handle atoms) {
  const Options options = applyFlags(optionsFor(structureOf(atoms, {})), flags);
  const nb::gil_scoped_release unlocked;
  new (place) Calculator(options, Communicator::world());
}

bool moveTo(Calculator& calculator, nb::handle atoms) {
  const std::shared_ptr<const Structure> structure = structureOf(atoms, {});
  const nb::gil_scoped_release unlocked;
  return calculator.moveTo(*structure);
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
  nb::class_<Calculator>(module, "Calculator")
      .def("__init__", create)
      .def("move_to", moveTo)
      .def("results", resultsOf)
      .def_prop_ro("warnings", [](const Calculator& calculator) {
        return textsOf(calculator.system().warnings);
      });
}

}  // namespace comd::python
