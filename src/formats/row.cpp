#include "formats/row.hpp"

#include <nlohmann/json.hpp>

#include "physics/units.hpp"

namespace comd {

Row::Row(const Measurement& measurement, double time, double volume)
    : step(measurement.step), time(time), atoms(measurement.atoms), checksum(measurement.checksum) {
  potential = measurement.potential / static_cast<double>(atoms);
  kinetic = measurement.kinetic / static_cast<double>(atoms);
  total = potential + kinetic;
  temperature = kinetic / (1.5 * units::boltzmann);
  pressure = (2 * measurement.kinetic - measurement.virial) / (3 * volume) * units::gigapascals;
}

std::array<std::pair<const char*, std::string>, 7> Row::columns() const {
  const auto text = [](double number) { return nlohmann::json(number).dump(); };
  return {{{"step", std::to_string(step)},
           {"time_fs", text(time)},
           {"total_energy", text(total)},
           {"potential_energy", text(potential)},
           {"kinetic_energy", text(kinetic)},
           {"temperature", text(temperature)},
           {"pressure_gpa", text(pressure)}}};
}

}  // namespace comd
