// Follows a simulation for Python.
#pragma once

#include "binding.hpp"

namespace comd::python {

/// Keeps the rows, and looks in on Python ten times a second, which is when Ctrl-C is seen.
class Listener final : public Observer {
 public:
  std::vector<Row> rows;
  std::vector<std::string> notes;
  nb::handle progress;  // is called with the steps since this one:
  std::int64_t firstStep = 0;
  std::exception_ptr interruption;

  void row(const Row& row, double /*seconds*/) override { rows.push_back(row); }
  void note(const std::string& text) override { notes.push_back(text); }
  std::optional<std::string> stopCause() const override { return {}; }

  bool beforeStep(std::int64_t step) override {
    if (interruption || Timers::Clock::now() < nextLook_) return interruption != nullptr;
    nextLook_ = Timers::Clock::now() + std::chrono::milliseconds(100);
    const nb::gil_scoped_acquire locked;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      progress(step - firstStep);
    } catch (const nb::python_error&) {
      interruption = std::current_exception();
    }
    return interruption != nullptr;
  }

  /// The thermo file's columns, by name. It forgets the rows.
  nb::dict takeColumns(const std::vector<std::string>& elements) {
    const Row::Columns names = rows.at(0).allColumns(elements);
    std::vector<std::vector<double>> values(names.size());
    for (const Row& row : std::exchange(rows, {})) {
      const Row::Columns entries = row.allColumns(elements);
      for (std::size_t k = 0; k < names.size(); ++k) values[k].push_back(entries[k].value);
    }
    nb::dict columns;
    for (std::size_t k = 0; k < names.size(); ++k) {
      columns[names[k].name.c_str()] =
          names[k].isWhole
              ? toNumpy<std::int64_t>(std::vector<std::int64_t>(values[k].begin(), values[k].end()))
              : toNumpy<double>(std::move(values[k]));
    }
    return columns;
  }

 private:
  Timers::Clock::time_point nextLook_;
};

}  // namespace comd::python
