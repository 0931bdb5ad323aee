// One stage of a comd.Simulation.
#include "api/simulation.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding.hpp"
#include "physics/unwrapping.hpp"
#include "setup/kept_input.hpp"

namespace comd::python {
namespace {

/// Keeps the rows, and looks in on Python ten times a second, which is when Ctrl-C is seen.
class Listener final : public Observer {
 public:
  Listener(const std::vector<std::string>& elements, nb::handle progress)
      : elements_(elements), progress_(progress) {}

  std::vector<std::pair<std::string, std::vector<double>>> columns;
  std::vector<std::string> notes;
  std::exception_ptr interruption;

  void row(const Row& row, double /*seconds*/) override {
    std::size_t k = 0;
    for (const Row::Columns& part : {row.columns(), row.furtherColumns(elements_)}) {
      for (const auto& [name, text] : part) {
        if (k == columns.size()) columns.emplace_back(name, 0);
        columns[k++].second.push_back(parseNumber(text).value_or(NAN));
      }
    }
  }

  bool beforeStep(std::int64_t step) override {
    if (interruption || Timers::Clock::now() < nextLook_) return interruption != nullptr;
    nextLook_ = Timers::Clock::now() + std::chrono::milliseconds(100);
    const nb::gil_scoped_acquire locked;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      progress_(step);
    } catch (const nb::python_error&) {
      interruption = std::current_exception();
    }
    return interruption != nullptr;
  }
  std::string stopCause() const override { return "an interruption"; }
  void note(const std::string& text) override { notes.push_back(text); }

 private:
  const std::vector<std::string>& elements_;
  nb::handle progress_;
  Timers::Clock::time_point nextLook_;
};

struct Stage {
  Simulation simulation;
  Outcome outcome;
  std::vector<std::string> notes;

  Stage(const Options& options, const Communicator& group)
      : simulation(options, group), notes(options.notes) {}
};

void create(Stage* place, const TypedValues& flags, nb::handle atoms,
            std::shared_ptr<const Handover> handover, std::shared_ptr<KeptInput> kept,
            std::optional<int> communicator) {
  const Communicator ranks =
      communicator ? Communicator::fromFortran(*communicator) : Communicator::world();
  Options options = optionsFor(structureOf(atoms, ranks.share()));
  if (handover && !options.atoms) options.restart = "the stage before";
  options.handover = std::move(handover);
  options.keptInput = std::move(kept);
  options.unwraps = options.sharesGpus = true;
  options = applyFlags(options, flags);
  const nb::gil_scoped_release unlocked;
  new (place) Stage(options, ranks);
}

void open(Stage& stage) {
  const nb::gil_scoped_release unlocked;
  Listener listener(stage.simulation.system().settings.elements, {});
  stage.outcome = stage.simulation.open(listener);
  stage.notes.insert(stage.notes.end(), listener.notes.begin(), listener.notes.end());
}

/// The rows start with that of the present step.
nb::dict run(Stage& stage, std::int64_t steps, nb::handle progress) {
  Listener listener(stage.simulation.system().settings.elements, progress);
  {
    const nb::gil_scoped_release unlocked;
    if (stage.outcome.last) listener.row(*stage.outcome.last, 0);
    stage.outcome = stage.simulation.run(steps, listener);
  }
  if (listener.interruption) std::rethrow_exception(listener.interruption);
  nb::dict rows;
  for (auto& [name, values] : listener.columns)
    rows[name.c_str()] = toNumpy<double>(std::move(values));
  return rows;
}

std::shared_ptr<const Handover> handoverOf(Stage& stage) {
  const nb::gil_scoped_release unlocked;
  return std::make_shared<const Handover>(stage.simulation.handover());
}

void save(Stage& stage, const std::string& path) {
  const nb::gil_scoped_release unlocked;
  stage.simulation.save(path);
}

/// This rank's, unwrapped, as the cell lay when they came.
nb::dict atomsOf(Stage& stage) {
  const std::shared_ptr<const Handover> state = handoverOf(stage);
  const CheckpointHeader& header = state->header;
  const auto column = [&](const auto& of) {
    std::vector<decltype(of(AtomState{}))> values;
    values.reserve(state->atoms.size());
    for (const AtomState& atom : state->atoms) values.push_back(of(atom));
    return values;
  };
  const Orientation& orientation = header.orientation;
  nb::dict arrays;
  arrays["ids"] = toNumpy<std::uint64_t>(column([](const AtomState& atom) { return atom.id; }));
  arrays["species"] =
      toNumpy<std::uint32_t>(column([](const AtomState& atom) { return atom.species; }));
  arrays["held"] = toNumpy<std::uint32_t>(
      column([&](const AtomState& atom) { return orientation.heldInFile(atom.held); }));
  arrays["positions"] = toNumpy<double>(column([&](const AtomState& atom) {
    return orientation.toFile(unwrappedPosition(atom, header.box));
  }));
  arrays["velocities"] = toNumpy<double>(column([&](const AtomState& atom) {
    return header.descent ? Vec3{} : orientation.toFile(atom.velocity);
  }));
  std::vector<Vec3> cell;
  for (const Vec3& edge : columnsOf(header.box.cell())) cell.push_back(orientation.toFile(edge));
  arrays["cell"] = toNumpy<double>(cell);
  const Axes& periodic = header.box.periodic();
  arrays["periodic"] = nb::make_tuple(periodic.x, periodic.y, periodic.z);
  nb::list elements;
  for (const Element& element : stage.simulation.system().potential.elements)
    elements.append(nb::make_tuple(textOf(element.name), element.atomicNumber, element.mass));
  arrays["elements"] = elements;
  return arrays;
}

const MethodSettings& methodOf(const Stage& stage) {
  return stage.simulation.system().settings.method;
}

}  // namespace

void bindSimulation(nb::module_& module) {
  const nb::class_<Handover> handover(module, "Handover");
  nb::class_<KeptInput>(module, "KeptInput").def(nb::init());
  nb::class_<Stage>(module, "Stage")
      .def("__init__", create, nb::arg("flags"), nb::arg("atoms").none(),
           nb::arg("handover").none(), nb::arg("kept").none(), nb::arg("communicator").none())
      .def("open", open)
      .def("run", run)
      .def("handover", handoverOf)
      .def("save", save)
      .def("atoms", atomsOf)
      .def_prop_ro("notes", [](const Stage& stage) { return textsOf(stage.notes); })
      .def_prop_ro("failed_writes",
                   [](const Stage& stage) { return textsOf(stage.outcome.failedWrites); })
      .def_prop_ro("failed", [](const Stage& stage) { return stage.outcome.verdict.failed(); })
      .def_prop_ro("reasons",
                   [](const Stage& stage) { return textsOf(stage.outcome.verdict.reasons()); })
      .def_prop_ro("step",
                   [](const Stage& stage) { return stage.outcome.last.value_or(Row{}).step; })
      .def_prop_ro("checksum",
                   [](const Stage& stage) { return stage.outcome.last.value_or(Row{}).checksum; })
      .def_prop_ro("converged",
                   [](const Stage& stage) {
                     return stage.outcome.descent.value_or(Descent{}).status ==
                            Descent::Status::converged;
                   })
      .def_prop_ro("minimizes",
                   [](const Stage& stage) { return methodOf(stage).minimize.has_value(); })
      .def_prop_ro("has_thermostat", [](const Stage& stage) { return methodOf(stage).damping > 0; })
      .def_prop_ro("time_step", [](const Stage& stage) { return methodOf(stage).timeStep; })
      .def_prop_ro("backend", [](const Stage& stage) {
        return std::string(stage.simulation.placement().backend->name());
      });
}

}  // namespace comd::python
