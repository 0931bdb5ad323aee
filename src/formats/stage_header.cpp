#include "formats/stage_header.hpp"

namespace comd {
namespace {

using Json = nlohmann::ordered_json;

// Each record lists its fields once, under their names in the file, for both directions.

void fieldsOf(Ramp& ramp, const auto& field) {
  field("temperature", ramp.temperature);
  field("first_step", ramp.firstStep);
  field("steps", ramp.steps);
}

void fieldsOf(PressureControl& control, const auto& field) {
  field("gpa", control.pressure);
  field("damping_fs", control.damping);
  field("couple", control.couple);
  field("yields", control.yields);
  field("first_cell", control.firstCell);
  field("poisson_ratio", control.poissonRatio);
}

void fieldsOf(Straining& straining, const auto& field) {
  field("per_ps", straining.rate);
  field("first_cell", straining.firstCell);
  field("first_time_fs", straining.firstTime);
}

void fieldsOf(BarostatLag& lag, const auto& field) {
  field("sum_gpa", lag.sum);
  field("variance", lag.variance);
  field("turns", lag.turns);
}

void fieldsOf(Tolerances& tolerances, const auto& field) {
  field("force", tolerances.force);
  field("stress", tolerances.stress);
}

void fieldsOf(Descent& descent, const auto& field) {
  field("status", descent.status);
  field("evaluations", descent.evaluations);
  field("wide", descent.wide);
  field("wide_until", descent.wideUntil);
  field("largest_force", descent.largestForce);
  field("force_squared", descent.forceSquared);
  field("largest_stress", descent.largestStress);
  field("cell_direction", descent.cellDirection);
  field("longest_direction", descent.longestDirection);
  field("slope", descent.slope);
  field("stride", descent.stride);
  field("setbacks", descent.setbacks);
  field("lowest_energy", descent.lowestEnergy);
  field("least_force_squared", descent.leastForceSquared);
  field("idle_iterations", descent.idleIterations);
}

void fieldsOf(CheckpointHeader& header, const auto& field) {
  MethodSettings& method = header.settings.method;
  field("x_axis", header.orientation.axes[0]);
  field("y_axis", header.orientation.axes[1]);
  field("z_axis", header.orientation.axes[2]);
  field("stress", header.settings.stress);
  field("msd", header.settings.msd);
  field("holds_atoms", header.holdsAtoms);
  field("frozen", header.frozen);
  field("ramp", method.ramp);
  field("pressure", method.pressureControl);
  field("pressure_damping_given", header.settings.pressureDampingGiven);
  field("strain", method.straining);
  field("lag", header.lag);
  field("max_move", method.maxMove);
  field("minimize", method.minimize);
  field("descent", header.descent);
}

template <class T>
Json written(const Triple<T>& v) {
  return {v.x, v.y, v.z};
}
template <class T>
Json written(const TriangleOf<T>& t) {
  return {t[0], t[1], t[2], t[3], t[4], t[5]};
}
template <class T>
Json written(const std::optional<T>& value);
template <class T>
Json written(const T& value) {
  if constexpr (std::is_class_v<T> && !std::ranges::range<T>) {
    Json json;
    T record = value;
    fieldsOf(record, [&](const char* name, const auto& field) { json[name] = written(field); });
    return json;
  } else {
    return value;
  }
}
template <class T>
Json written(const std::optional<T>& value) {
  return value ? written(*value) : Json();
}

template <class T>
void read(const Json& json, Triple<T>& v) {
  for (int axis = 0; axis < 3; ++axis) v[axis] = json.at(axis);
}
template <class T>
void read(const Json& json, TriangleOf<T>& t) {
  for (int k = 0; k < componentCount; ++k) t[k] = json.at(k);
}
template <class T>
void read(const Json& json, std::optional<T>& value);
template <class T>
void read(const Json& json, T& value) {
  if constexpr (std::is_class_v<T> && !std::ranges::range<T>) {
    fieldsOf(value, [&](const char* name, auto& field) { read(json.at(name), field); });
  } else {
    json.get_to(value);
  }
}
template <class T>
void read(const Json& json, std::optional<T>& value) {
  if (!json.is_null()) read(json, value.emplace());
}

/// Adds the keys that release 2.1.0 lacked, with the values that it took for granted.
Json withLaterKeys(Json stage) {
  const bool hasPressure = !stage.at("pressure").is_null();
  stage.emplace("pressure_damping_given",
                hasPressure && stage["pressure"].at("damping_fs") != usualPressureDamping);
  stage.emplace("lag", written(BarostatLag{}));
  if (hasPressure) stage["pressure"].emplace("poisson_ratio", 0);
  if (!stage.at("descent").is_null()) stage["descent"].emplace("wide_until", 0);
  return stage;
}

}  // namespace

Json encodeStage(const CheckpointHeader& header) {
  Json stage = written(header);
  stage["tilt"] = written(header.box.cell().tilt);
  stage["periodic"] = written(header.box.periodic());
  return stage;
}

void decodeStage(const Json& stage, CheckpointHeader& header) {
  read(withLaterKeys(stage), header);
  Triangle cell = header.box.cell();
  Axes periodic;
  read(stage.at("tilt"), cell.tilt);
  read(stage.at("periodic"), periodic);
  header.box = Box(cell, header.box.gridStep(), periodic);
}

}  // namespace comd
