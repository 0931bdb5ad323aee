#include "formats/row.hpp"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "physics/units.hpp"

namespace comd {
namespace {

std::string text(double number) { return nlohmann::json(number).dump(); }

}  // namespace

Row::Row(const Measurement& measurement, const Orientation& orientation)
    : step(measurement.step),
      time(measurement.time),
      temperature(measurement.temperature()),
      atoms(measurement.atoms),
      checksum(measurement.checksum),
      cell(measurement.box.cell()) {
  const double volume = measurement.box.volume();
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

Row::Columns Row::columns() const {
  return {{"step", std::to_string(step)},    {"time_fs", text(time)},
          {"total_energy", text(total)},     {"potential_energy", text(potential)},
          {"kinetic_energy", text(kinetic)}, {"temperature", text(temperature)},
          {"pressure_gpa", text(pressure)}};
}

Row::Columns Row::furtherColumns(const std::vector<std::string>& elements) const {
  Columns columns;
  const auto add = [&](const std::array<const char*, componentCount>& names,
                       const Triangle& values) {
    for (int k = 0; k < componentCount; ++k) columns.emplace_back(names[k], text(values[k]));
  };
  if (pressureTensor) {
    add({"lx", "ly", "lz", "xy", "xz", "yz"}, cell);
    columns.emplace_back("volume", text(product<double>(cell.diagonal)));
    add({"pxx", "pyy", "pzz", "pxy", "pxz", "pyz"}, *pressureTensor);
  }
  for (std::size_t species = 0; msd && species < elements.size(); ++species) {
    std::string name = "msd_" + elements[species];  // which goes into CSV, JSON and YAML as it is
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    columns.emplace_back(name, text((*msd)[species]));
  }
  return columns;
}

}  // namespace comd
