#include "parts/fix.hpp"

namespace comd {

Vec3 Step::operator()(const Triple<MaybeSchedule>& values) const {
  const auto valueOf = [&](const MaybeSchedule& value) { return value ? (*this)(*value) : 0; };
  return {valueOf(values.x), valueOf(values.y), valueOf(values.z)};
}

Kick Step::kick(std::uint32_t sparedAxes) const {
  const double half = 0.5 * timeStep;
  if (phase == Phase::opening) return {half, 0, 0, sparedAxes};
  if (phase == Phase::starting) return {0, half, half, sparedAxes};
  return {half, timeStep, isMeasured ? half : 0, sparedAxes};
}

void Step::reshape() {
  const auto [corner, cell] = space.followed(outline);
  Space next{space.box, corner};
  if (cell != space.box.cell())
    next.box = steering.reshaped(space.box, cell, settings.temperatureAt(number));
  if (next == space) return;
  apply({}, Reshape{space.box, next, displacementGradient(space.box.cell(), next.box.cell())});
  space = next;
}

Triangle Step::virial() {
  const Triangle found = virialSeen.emplace(reader.virial());
  for (int k = 0; k < componentCount; ++k) readings = withReading(readings, found[k]);
  return found;
}

Numbers Step::readTape(int width, bool largest) {
  const Numbers found = largest ? reader.largest(tape) : reader.sum(tape, width);
  for (int k = 0; k < width; ++k) {
    if (std::isnan(found[k]))
      throw PartFailed(fix->label() + ": a sum over its atoms is not a finite number in range");
    readings = withReading(readings, found[k]);
  }
  return found;
}

}  // namespace comd
