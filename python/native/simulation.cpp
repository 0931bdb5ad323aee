// The Study behind a comd.Simulation.
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "physics/unwrapping.hpp"
#include "script.hpp"
#include "setup/contradictions.hpp"

namespace comd::python {
namespace {

Communicator groupOf(std::optional<int> communicator) {
  return communicator ? Communicator::fromFortran(*communicator) : Communicator::world();
}

void createScript(Script* place, const Config& config, nb::handle atoms,
                  std::optional<int> communicator) {
  const Communicator ranks = groupOf(communicator);
  const std::shared_ptr<const Structure> structure = structureOf(atoms, ranks.share());
  const Caller caller = thisCaller();
  const nb::gil_scoped_release unlocked;
  new (place) Script{ranks, Study(config, structure, ranks, caller)};
  if (const auto note = noteOnIdleEamFlags(config)) place->listener.note(*note);
}

Script* scriptFrom(Study::Memory memory, const Communicator& ranks) {
  const Caller caller = thisCaller();
  const nb::gil_scoped_release unlocked;
  return new Script{ranks, Study(std::move(memory), ranks, caller)};
}

Script* restored(const nb::dict& stored, nb::handle atoms) {
  Study::Memory memory = memoryFrom(stored);
  memory.inputs.structure = structureOf(atoms, {});
  return scriptFrom(std::move(memory), Communicator::world());
}

/// The rows start with the last one so far. The call is one of `steps`, of which it takes `taken`.
/// If it only `pauses`, its last step gets no row or file that is not due.
nb::dict run(Script& script, bool minimizes, std::int64_t steps, const Config& given,
             nb::handle progress, std::int64_t taken, bool pauses) {
  Listener& listener = script.listener;
  listener.progress = progress;
  {
    const nb::gil_scoped_release unlocked;
    const Outcome start = script.study.prepare(minimizes, steps, given, listener);
    if (!start.failure) listener.firstStep = script.study.simulation().now().step;
    listener.rows.assign(start.last ? 1 : 0, start.last.value_or(Row{}));
    script.outcome = script.study.run(taken, listener, pauses);
  }
  if (listener.interruption) std::rethrow_exception(std::exchange(listener.interruption, nullptr));
  if (script.outcome.failure) script.study.simulation().now();  // which throws it
  return listener.takeColumns(script.study.simulation().system().settings.elements);
}

template <class Number, class Atom, class Of>
nb::object columnOver(const std::vector<Atom>& atoms, const Of& of) {
  std::vector<decltype(of(Atom{}))> values;
  values.reserve(atoms.size());
  for (const Atom& atom : atoms) values.push_back(of(atom));
  return toNumpy<Number>(std::move(values));
}

/// Which this rank's atoms are, and their velocities as the cell lay when they came.
nb::dict motionsOf(const std::vector<AtomState>& atoms, const System& system) {
  using Atom = const AtomState&;
  const Orientation& orientation = system.orientation;
  nb::dict arrays;
  arrays["ids"] = columnOver<std::int64_t>(atoms, [](Atom atom) { return atom.id; });
  arrays["species"] = columnOver<std::uint32_t>(atoms, [](Atom atom) { return atom.species; });
  arrays["velocities"] =
      columnOver<double>(atoms, [&](Atom atom) { return orientation.toFile(atom.velocity); });
  nb::list elements;
  for (const Element& element : system.potential.elements)
    elements.append(nb::make_tuple(textOf(element.name), element.atomicNumber, element.mass));
  arrays["elements"] = elements;
  return arrays;
}

nb::dict motions(Script& script) {
  const SavedState state = script.with([](Simulation& simulation) { return simulation.state(); });
  return motionsOf(state.atoms, script.study.simulation().system());
}

/// Those, the unwrapped positions, and the results in ASE's units and signs.
nb::dict atomsWithResults(Script& script) {
  using Atom = const AtomRecord&;
  const auto [atoms, virial] =
      script.with([](Simulation& simulation) { return simulation.checkedAtoms(); });
  const Measurement& now = script.study.simulation().now();
  const System& system = script.study.simulation().system();
  std::vector<AtomState> states;
  states.reserve(atoms.size());
  for (Atom atom : atoms) states.push_back(atom.state);
  nb::dict arrays = motionsOf(states, system);
  const Orientation& orientation = system.orientation;
  const Box& box = now.box;
  arrays["held"] = columnOver<std::uint32_t>(
      atoms, [&](Atom atom) { return orientation.heldInFile(atom.state.held); });
  arrays["positions"] = columnOver<double>(
      atoms, [&](Atom atom) { return orientation.toFile(unwrappedPosition(atom.state, box)); });
  std::vector<Vec3> cell;
  for (const Vec3& edge : columnsOf(box.cell())) cell.push_back(orientation.toFile(edge));
  arrays["cell"] = toNumpy<double>(cell);
  arrays["periodic"] = nb::make_tuple(box.periodic().x, box.periodic().y, box.periodic().z);
  arrays["energies"] = columnOver<double>(atoms, [](Atom atom) { return atom.result.energy; });
  arrays["forces"] =
      columnOver<double>(atoms, [&](Atom atom) { return orientation.toFile(atom.result.force); });
  arrays["stresses"] = columnOver<double>(
      atoms, [&](Atom atom) { return aseStress(atom.result.stress * 0.5, now.box, orientation); });
  arrays["energy"] = now.potential;
  arrays["stress"] = aseStress(virial, now.box, orientation);
  return arrays;
}

void bindChanges(nb::class_<Script>& script) {
  using Ids = const std::vector<std::uint64_t>&;
  script
      .def("replace_atoms",
           [](Script& self, nb::handle atoms) {
             const auto structure = structureOf(atoms, self.ranks.share());
             self.change([&](Simulation& /*simulation*/) { self.study.replaceAtoms(structure); });
           })
      .def(
          "add",
          [](Script& self, nb::handle atoms) {
            const auto structure = structureOf(atoms, self.ranks.share());
            std::uint64_t firstId = 0;
            self.change([&](Simulation& simulation) { firstId = simulation.addAtoms(*structure); });
            return firstId;
          })
      .def("remove",
           [](Script& self, Ids ids) {
             self.change([&](Simulation& simulation) { simulation.removeAtoms(ids); });
           })
      .def("set_element",
           [](Script& self, Ids ids, const std::string& element) {
             self.change([&](Simulation& simulation) { simulation.setElement(ids, element); });
           })
      .def("set_cell", [](Script& self, const std::array<std::array<double, 3>, 3>& rows) {
        const auto edge = [&](int k) { return Vec3{rows[k][0], rows[k][1], rows[k][2]}; };
        self.change([&](Simulation& simulation) {
          simulation.setCell({edge(0), edge(1), edge(2)});
        });
      });
}

}  // namespace

void bindSimulation(nb::module_& module) {
  const auto now = [](Script& self) {
    return self.with([](Simulation& simulation) { return simulation.now(); });
  };
  nb::class_<Script> script(module, "Simulation");
  script
      .def("__init__", createScript, nb::arg("config"), nb::arg("atoms").none(),
           nb::arg("communicator").none())
      .def("copy", [](Script& self) { return scriptFrom(self.study.memory(), self.ranks); })
      .def("stored", [](Script& self) { return storedForm(self.study.memory()); })
      .def_static("restored", restored, nb::arg("stored"), nb::arg("atoms").none())
      .def("run", run)
      .def("motions", motions)
      .def("atoms", atomsWithResults)
      .def("save",
           [](Script& self, nb::handle path) {
             self.with([bytes = bytesOf(path)](Simulation& simulation) { simulation.save(bytes); });
           })
      .def("take_remarks",
           [](Script& self) {
             std::vector<std::string> remarks = std::exchange(self.listener.notes, {});
             const std::vector<std::string>& reasons = self.outcome.verdict.reasons();
             remarks.insert(remarks.end(), reasons.begin(), reasons.end());
             return nb::make_tuple(textsOf(remarks), textsOf(self.outcome.failedWrites));
           })
      .def_prop_ro("has_begun", [](const Script& self) { return self.study.hasBegun(); })
      .def_prop_ro("step", [=](Script& self) { return now(self).step; })
      .def_prop_ro("checksum", [=](Script& self) { return now(self).checksum; })
      .def_prop_ro("converged",
                   [](Script& self) {
                     return self.with([&](Simulation& simulation) {
                       simulation.now();
                       return simulation.open(self.listener).descent.value_or(Descent{}).status ==
                              Descent::Status::converged;
                     });
                   })
      .def_prop_ro("backend", [](Script& self) {
        return self.study.simulation().placement().backend->name();
      });
  bindChanges(script);
  bindParts(module, script);
}

}  // namespace comd::python
