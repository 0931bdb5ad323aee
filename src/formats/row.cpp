#include "formats/row.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "physics/units.hpp"

namespace comd {

Row::Row(const Measurement& measurement, const Orientation& orientation)
    : PlainRow{.step = measurement.step,
               .time = measurement.time,
               .temperature = measurement.temperature(),
               .atoms = measurement.atoms,
               .checksum = measurement.checksum,
               .cell = measurement.shownCell.value_or(measurement.box.cell())} {
  const double volume = product<double>(cell.diagonal);
  potential = measurement.potential / static_cast<double>(atoms);
  kinetic = measurement.kinetic / static_cast<double>(atoms);
  total = potential + kinetic;
  pressure = (2 * measurement.kinetic - measurement.virial) / (3 * volume) * units::gigapascals;
  if (const auto& tensors = measurement.tensors) {
    pressureTensor =
        orientation.toFile((tensors->kinetic - tensors->virial) * (units::gigapascals / volume));
  }
  if (!measurement.msd.empty()) std::ranges::copy(measurement.msd, msd.emplace().begin());
}

std::string textOf(const Figure& figure) {
  return figure.isWhole ? std::to_string(static_cast<std::int64_t>(figure.value))
                        : nlohmann::ordered_json(figure.value).dump();
}

Row::Columns Row::allColumns(const std::vector<std::string>& elements) const {
  Columns all = columns();
  std::ranges::move(furtherColumns(elements), std::back_inserter(all));
  return all;
}

Row::Columns Row::columns() const {
  return {{"step", static_cast<double>(step), true},
          {"time_fs", time},
          {"total_energy", total},
          {"potential_energy", potential},
          {"kinetic_energy", kinetic},
          {"temperature", temperature},
          {"pressure_gpa", pressure}};
}

Row::Columns Row::furtherColumns(const std::vector<std::string>& elements) const {
  Columns columns;
  const auto add = [&](const std::array<const char*, componentCount>& names,
                       const Triangle& values) {
    for (int k = 0; k < componentCount; ++k) columns.push_back({names[k], values[k]});
  };
  if (pressureTensor) {
    add({"lx", "ly", "lz", "xy", "xz", "yz"}, cell);
    columns.push_back({"volume", product<double>(cell.diagonal)});
    add({"pxx", "pyy", "pzz", "pxy", "pxz", "pyz"}, *pressureTensor);
  }
  const Names names = plainNames(elements);
  for (std::size_t species = 0; msd && species < names.size(); ++species)
    columns.push_back({"msd_" + names[species], (*msd)[species]});
  columns.insert(columns.end(), reported.begin(), reported.end());
  return columns;
}

bool isReservedName(const std::string& name) {
  Row full;
  full.pressureTensor.emplace();
  for (const Figure& entry : full.allColumns({})) {
    if ((entry.name + "_").starts_with(name + "_")) return true;
  }
  constexpr std::string_view ofFrames =
      " atoms species pos id momenta masses forces energies stresses move_mask pe stress ";
  return name.starts_with("msd_") || ofFrames.find(" " + name + " ") != std::string_view::npos;
}

}  // namespace comd
