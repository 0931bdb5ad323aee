#include "formats/row.hpp"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "physics/units.hpp"

namespace comd {
namespace {

/// They go into CSV, JSON and YAML as they are. Names that have come out alike are numbered.
std::vector<std::string> msdNames(const std::vector<std::string>& elements) {
  std::vector<std::string> plain, names;
  for (const std::string& element : elements) {
    std::ranges::replace_if(
        plain.emplace_back("msd_" + element),
        [](unsigned char letter) { return letter > 127 || std::isalnum(letter) == 0; }, '_');
  }
  for (const std::string& stem : plain) {
    std::string name = stem;
    const auto isTaken = [&] {
      return std::ranges::count(names, name) > 0 ||
             (name != stem && std::ranges::count(plain, name) > 0);
    };
    for (int number = 2; isTaken(); ++number) name = stem + "_" + std::to_string(number);
    names.push_back(name);
  }
  return names;
}

}  // namespace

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

std::string Row::Entry::text() const {
  return isWhole ? std::to_string(static_cast<std::int64_t>(value))
                 : nlohmann::ordered_json(value).dump();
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
  const std::vector<std::string> names = msdNames(elements);
  for (std::size_t species = 0; msd && species < names.size(); ++species)
    columns.push_back({names[species], (*msd)[species]});
  for (const auto& [name, value] : reported) columns.push_back({name, value + 0.0});
  return columns;
}

bool isReservedName(const std::string& name) {
  Row full;
  full.pressureTensor.emplace();
  for (const Row::Entry& entry : full.allColumns({})) {
    if ((entry.name + "_").starts_with(name + "_")) return true;
  }
  constexpr std::string_view ofFrames =
      " atoms species pos id momenta masses forces energies stresses move_mask pe stress ";
  return name.starts_with("msd_") || ofFrames.find(" " + name + " ") != std::string_view::npos;
}

}  // namespace comd
