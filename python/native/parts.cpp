// The calls on a simulation's parts and groups. Python describes both as JSON.
#include "formats/part_json.hpp"
#include "parts/kinds.hpp"
#include "script.hpp"

namespace comd::python {
namespace {

nb::object asIds(const std::vector<std::uint64_t>& ids) {
  return toNumpy<std::int64_t>(std::vector<std::int64_t>(ids.begin(), ids.end()));
}

nb::tuple applyEdit(Script& script, const std::string& text) {
  const std::unique_ptr<Part> part = parsePart(text);
  const auto* edit = dynamic_cast<const Edit*>(part.get());
  if (edit == nullptr) throw InputError("{} is no edit of the atoms: add it", part->label());
  Simulation::Edited edited{};
  script.change([&](Simulation& simulation) { edited = simulation.apply(*edit); });
  return nb::make_tuple(
      edited.firstAdded, edited.added, asIds(edited.removed), textsOf(edited.warnings),
      edited.trials ? nb::make_tuple(edited.trials->trials, edited.trials->accepted) : nb::tuple());
}

/// Its values are one flat array. Of each atom they are this rank's, and there are ids.
nb::dict measurePart(Script& script, const std::string& text) {
  const std::unique_ptr<Part> part = parsePart(text);
  Measured found = script.with([&](Simulation& simulation) { return simulation.measure(*part); });
  nb::dict result;
  std::vector<std::uint64_t> ids;
  for (const AtomValues& atom : found.atoms) {
    ids.push_back(atom.id);
    found.values.insert(found.values.end(), atom.values.begin(),
                        atom.values.begin() + std::ssize(found.columns));
  }
  if (found.form == Compute::Form::ofEachAtom) result["ids"] = asIds(ids);
  result["is_table"] = found.form == Compute::Form::table;
  result["columns"] = textsOf(found.columns);
  result["values"] = toNumpy<double>(std::move(found.values));
  return result;
}

const Settings& settingsOf(Script& script) { return script.study.simulation().system().settings; }

}  // namespace

void bindParts(nb::module_& module, nb::class_<Script>& script) {
  using Text = const std::string&;
  module.def("part_kinds", [] {
    Names texts;
    for (const auto& kind : partKinds()) texts.push_back(describedPart(*kind.second.get()));
    return textsOf(texts);
  });
  script
      .def("add_part",
           [](Script& self, Text text) {
             std::string name;
             self.change([&](Simulation& simulation) { name = simulation.add(*parsePart(text)); });
             return name;
           })
      .def("remove_part",
           [](Script& self, Text name) {
             self.change([&](Simulation& simulation) { simulation.remove(name); });
           })
      .def("set_group",
           [](Script& self, Text name, Text atoms) {
             std::uint64_t count = 0;
             self.change([&](Simulation& simulation) {
               count = simulation.setGroup(name, parseSelection(atoms));
             });
             return count;
           })
      .def("remove_group",
           [](Script& self, Text name) {
             self.change([&](Simulation& simulation) { simulation.removeGroup(name); });
           })
      .def("select",
           [](Script& self, Text atoms) {
             return asIds(self.with(
                 [&](Simulation& simulation) { return simulation.idsOf(parseSelection(atoms)); }));
           })
      .def("apply", applyEdit)
      .def("measure", measurePart)
      .def_prop_ro("parts",
                   [](Script& self) {
                     Names texts;
                     for (const auto& part : settingsOf(self).parts) {
                       if (!part->isImplied()) texts.push_back(describedPart(*part));
                     }
                     return textsOf(texts);
                   })
      .def_prop_ro("groups", [](Script& self) { return textsOf(settingsOf(self).groups); })
      .def_prop_ro("origin", [](Script& self) {
        const Vec3 corner = self.with([](Simulation& simulation) { return simulation.corner(); });
        return nb::make_tuple(corner.x, corner.y, corner.z);
      });
}

}  // namespace comd::python
