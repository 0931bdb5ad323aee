// From Python's values to a Config, and what a pickle holds of one.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "binding.hpp"
#include "settings/flags.hpp"
#include "support/errors.hpp"

namespace comd::python {
namespace {

Value valueOf(nb::handle given) {  // NOLINT(misc-no-recursion)
  std::int64_t whole = 0;
  if (given.is_none()) return Value(Value::None{});
  if (nb::isinstance<nb::float_>(given)) return Value(nb::cast<double>(given));
  if (nb::isinstance<nb::bool_>(given)) return Value(std::int64_t{nb::cast<bool>(given)});
  if (nb::try_cast(given, whole, false)) return Value(whole);
  Value::Items items{',', {}};
  if (nb::isinstance<nb::dict>(given)) {
    for (const auto& [name, value] : nb::cast<nb::dict>(given))
      items.values.emplace_back(Value::Items{'=', {valueOf(name), valueOf(value)}});
  } else if (nb::isinstance<nb::list>(given)) {
    for (const nb::handle item : given) items.values.push_back(valueOf(item));
  } else {
    return Value(bytesOf(nb::str(given)));
  }
  return Value(std::move(items));
}

Config configOf(const nb::dict& given) {
  FlagValues values;
  for (const auto& [name, list] : given) {
    for (const nb::handle value : list)
      values[nb::cast<std::string>(name)].push_back(valueOf(value));
  }
  return readFlags(values);
}

nb::bytes asBytes(const std::string& text) { return nb::bytes(text.data(), text.size()); }
std::string fromBytes(nb::handle bytes) {
  return {nb::cast<nb::bytes>(bytes).c_str(), nb::cast<nb::bytes>(bytes).size()};
}

/// Which `configOf` takes.
nb::dict givenOf(const Config& config) {
  nb::dict given;
  for (const auto& [name, texts] : config.given) {
    nb::list values;
    for (const std::string& text : texts)
      values.append(nb::module_::import_("os").attr("fsdecode")(asBytes(text)));
    given[name.c_str()] = values;
  }
  return given;
}

nb::list describeFlags() {
  nb::list flags;
  for (const Flag& flag : allFlags()) {
    flags.append(nb::make_tuple(flag.name, flag.scope, !flag.valueName.empty(),
                                flag.has(Flag::repeats), flag.has(Flag::ends),
                                flag.has(Flag::path)));
  }
  return flags;
}

}  // namespace

std::string bytesOf(nb::handle text) {
  return fromBytes(nb::module_::import_("os").attr("fsencode")(text));
}

nb::dict storedForm(const Study::Memory& memory) {
  const auto& [first, inEffect, drawnFor, inputs, hasBegun] = memory;
  nb::dict stored;
  stored["first"] = givenOf(first);
  stored["in_effect"] = givenOf(inEffect);
  stored["derived"] =
      nb::make_tuple(inEffect.minimize, inEffect.temperature, inEffect.targetTemperature, drawnFor);
  stored["has_begun"] = hasBegun;
  if (inputs.checkpoint)
    stored["checkpoint"] = asBytes(checkpointBytes(*inputs.checkpoint, Communicator::world()));
  nb::list files;
  for (std::size_t k = 0; inputs.potential && k < inputs.potential->files.size(); ++k) {
    const PotentialText& file = inputs.potential->files[k];
    files.append(nb::make_tuple(asBytes(file.name), asBytes(file.text)));
  }
  stored["potential"] = files;
  stored["is_meam"] = inputs.potential && !inputs.potential->data;
  return stored;
}

Study::Memory memoryFrom(const nb::dict& stored) {
  using Kelvin = std::optional<double>;
  const nb::object derived = stored["derived"];
  Study::Memory memory{.first = configOf(nb::cast<nb::dict>(stored["first"])),
                       .inEffect = configOf(nb::cast<nb::dict>(stored["in_effect"])),
                       .drawnFor = nb::cast<Kelvin>(derived[3]),
                       .inputs = {.keepsAll = true},
                       .hasBegun = nb::cast<bool>(stored["has_begun"])};
  memory.inEffect.minimize = nb::cast<std::optional<bool>>(derived[0]);
  memory.inEffect.temperature = nb::cast<Kelvin>(derived[1]);
  memory.inEffect.targetTemperature = nb::cast<Kelvin>(derived[2]);
  if (stored.contains("checkpoint")) {
    memory.inputs.checkpoint = std::make_shared<const SavedState>(
        parseCheckpoint(fromBytes(stored["checkpoint"]), "in the pickle", Communicator::world()));
  }
  std::vector<PotentialText> files;
  for (const nb::handle file : stored["potential"])
    files.push_back({fromBytes(file[0]), fromBytes(file[1])});
  const bool isMeam = stored.contains("is_meam") && nb::cast<bool>(stored["is_meam"]);
  if (!files.empty())
    memory.inputs.potential = std::make_shared<const PotentialFiles>(std::move(files), isMeam);
  return memory;
}

void bindConfig(nb::module_& module) {
  nb::enum_<Scope>(module, "Scope")
      .value("potential", Scope::potential)
      .value("start", Scope::start)
      .value("dynamics", Scope::dynamics)
      .value("minimizing", Scope::minimizing)
      .value("either_kind", Scope::eitherKind)
      .value("any_stage", Scope::anyStage)
      .value("output", Scope::output)
      .value("file", Scope::file)
      .value("machine", Scope::machine)
      .value("program", Scope::program);
  module.def("flags", describeFlags);
  nb::class_<Config>(module, "Config")
      .def("__init__",
           [](Config* place, const nb::dict& given) { new (place) Config(configOf(given)); })
      .def_prop_ro("given", givenOf);
}

}  // namespace comd::python
