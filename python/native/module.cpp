#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <omp.h>

#include "binding.hpp"
#include "checks/atom_names.hpp"
#include "formats/xyz_columns.hpp"
#include "support/errors.hpp"
#include "support/version.hpp"

namespace comd::python {
namespace {

nb::object errorOf(const char* kind, const std::string& message) {
  return nb::module_::import_("comd._errors").attr(kind)(textOf(message));
}

void setError(nb::handle error) { PyErr_SetObject(error.type().ptr(), error.ptr()); }

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const AtomsOverlap& error) {
    setError(errorOf("AtomsOverlap", error.what()));
  } catch (const InputError& error) {
    setError(errorOf("InputError", error.what()));
  } catch (const CheckFailure& failure) {
    const nb::object error =
        errorOf(failure.fault == Fault::outOfRange ? "OutOfRange" : "CheckFailed",
                AtomNames{}.explain(failure, Communicator::world()));
    error.attr("step") = failure.step;
    error.attr("atom") = failure.atom;
    setError(error);
  }
}

void bindAll(nb::module_& module) {
  nb::register_exception_translator(translate);
  module.attr("version") = std::string(version());
  module.attr("ase_time_unit") = aseTimeUnit;

  module.def("end_threads", [] { omp_pause_resource_all(omp_pause_soft); });
  bindConfig(module);
  bindSimulation(module);
  bindCalculator(module);
}

}  // namespace

Caller thisCaller() {
  return {.cardTurn = nb::cast<std::optional<int>>(
              nb::module_::import_("comd._process").attr("card_turn")()),
          .sharesGpus = true};
}

nb::object textOf(const std::string& bytes) {
  return nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "backslashreplace");
}

nb::list textsOf(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(textOf(text));
  return list;
}

}  // namespace comd::python

// The name is a macro, which has to be expanded before nanobind pastes it.
#define COMD_DEFINE_MODULE(name) NB_MODULE(name, module)
COMD_DEFINE_MODULE(COMD_MODULE) { comd::python::bindAll(module); }
