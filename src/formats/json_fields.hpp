// Settings and records to JSON, and back.
#pragma once

#include <nlohmann/json.hpp>

#include "physics/descent.hpp"
#include "physics/space.hpp"
#include "physics/steering.hpp"
#include "settings/pair_term.hpp"

namespace comd::fields {

using Json = nlohmann::ordered_json;

/// A name in a file that none of a choice's values has.
struct UnknownChoice {
  Json name;
};

template <class T>
concept IsChoice = requires(T value) {
  namesOf(value);
};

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

void fieldsOf(Descent::Fire& fire, const auto& field) {
  field("time_step", fire.timeStep);
  field("mixing", fire.mixing);
  field("scale", fire.scale);
  field("direction_squared", fire.directionSquared);
  field("downhill", fire.downhill);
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
  field("load_work", descent.loadWork);
  field("fire", descent.fire);
}

void fieldsOf(Outline& outline, const auto& field) {
  field("corner", outline.corner);
  field("cell", outline.cell);
}

void fieldsOf(PairTerm& term, const auto& field) {
  field("style", term.style);
  field("first", term.first);
  field("second", term.second);
  field("coefficients", term.coefficients);
  field("cutoff", term.cutoff);
  field("shift", term.isShifted);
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
  } else if constexpr (IsChoice<T>) {
    return nameOf(value);
  } else {
    return value;
  }
}
template <class T>
Json written(const std::optional<T>& value) {
  return value ? written(*value) : Json();
}
inline Json written(const PairTermList& terms) {
  Json json = Json::array();
  for (const PairTerm& term : terms) json.push_back(written(term));
  return json;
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
  } else if constexpr (IsChoice<T>) {
    const auto chosen = choiceNamed<T>(json.get<std::string>());
    if (!chosen) throw UnknownChoice{json};
    value = *chosen;
  } else {
    json.get_to(value);
  }
}
template <class T>
void read(const Json& json, std::optional<T>& value) {
  if (!json.is_null()) read(json, value.emplace());
}
inline void read(const Json& json, PairTermList& terms) {
  for (const Json& term : json) read(term, terms.emplace_back());
}

}  // namespace comd::fields
