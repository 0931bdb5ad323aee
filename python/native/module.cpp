#include <nanobind/stl/string.h>
#include <omp.h>

#include "binding.hpp"
#include "checks/atom_names.hpp"
#include "flags/flags.hpp"
#include "formats/xyz_columns.hpp"
#include "support/version.hpp"

namespace comd::python {
namespace {

nb::list describeFlags() {
  nb::list flags;
  for (const FlagGroup& group : flagGroups()) {
    for (const Flag& flag : group.flags) {
      flags.append(nb::make_tuple(flag.name, std::string(group.title), !flag.valueName.empty(),
                                  flag.repeats));
    }
  }
  return flags;
}

void setError(const char* kind, const std::string& message) {
  PyErr_SetObject(nb::module_::import_("comd._errors").attr(kind).ptr(), textOf(message).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    setError("InputError", error.what());
  } catch (const CheckFailure& failure) {
    setError("CheckFailed", AtomNames{}.explain(failure, Communicator::world()));
  }
}

void bindAll(nb::module_& module) {
  nb::register_exception_translator(translate);
  module.attr("version") = std::string(version());
  module.attr("ase_time_unit") = aseTimeUnit;
  module.def("flags", describeFlags);
  module.def("end_threads", [] { omp_pause_resource_all(omp_pause_soft); });
  bindSimulation(module);
  bindCalculator(module);
}

}  // namespace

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
