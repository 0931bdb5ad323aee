// LAMMPS's deposit: every so many steps, one more atom at a random place in a region, until there
// are enough. Its ids go on from the highest so far, even if that atom has gone.
#pragma once

#include "parts/edit.hpp"

namespace comd::edits {

class Deposit : public PartOf<Deposit, Source> {
 public:
  static constexpr const char* key = "deposit";

  std::int64_t count = 0, every = 0;
  Vec3 velocity;                      // Å/fs
  std::optional<Vec3> otherVelocity;  // each component is drawn between the two
  std::optional<Vec3> target;         // which it is then aimed at
  double clearance = 0;               // Å, from all atoms
  std::int64_t attempts = 10;
  double rise = 0;  // of the region along z, in Å/fs
  /// In place of the region's z: from the first to the second of these above the highest atom, in
  /// Å.
  std::vector<double> above;
  std::optional<double> reach;  // across z, within which that atom is looked for
  std::int64_t seed = 0;

  Fields parameters() override {
    return sourceFields() + Fields{{"count", &count},       {"every", &every},
                                   {"velocity", &velocity}, {"other_velocity", &otherVelocity},
                                   {"target", &target},     {"clearance", &clearance},
                                   {"attempts", &attempts}, {"rise", &rise},
                                   {"above", &above},       {"reach", &reach},
                                   {"seed", &seed}};
  }
  Fields state() override { return {{"deposited", &deposited_}, {"next_id", &nextId_}}; }
  void check(const Premises& premises) const override {
    Source::check(premises);
    require(count >= 1 && every >= 1 && attempts >= 1 && clearance >= 0,
            "its count, every and attempts must be 1 or more, and its clearance not negative");
    require(
        above.empty() ? !reach : above.size() == 2 && above[0] <= above[1] && reach.value_or(1) > 0,
        "above must be a least and a most height, and a reach needs them");
  }
  Reported report() const override { return {Figure::count("count", deposited_)}; }

  bool repeats() const override { return true; }
  std::int64_t next(std::int64_t step) const override {
    if (deposited_ == count) return INT64_MAX;
    return firstStep + 1 + nextMultiple(step - firstStep - 1, every);
  }

  Turnover act(Meter& meter) override {
    Turnover turnover = nothingYet();
    StepStream stream = streamAt(meter, seed);
    for (std::int64_t attempt = 0; attempt < attempts; ++attempt) {
      const Vec3 place = placeFor(meter, stream);
      if (clearance > 0 && countOf(meter, Selection::near(place, clearance)) > 0) continue;
      const Vec3 motion = velocityFor(place, stream);
      if (meter.setup.ranks.isRoot()) turnover.added = {{0, place, motion}};
      turnover.leastId = std::max<std::uint64_t>(nextId_, meter.idLimit());
      nextId_ = static_cast<std::int64_t>(turnover.leastId) + 1;
      deposited_ += 1;
      return turnover;
    }
    turnover.warnings = {label() + " has found no room for an atom at some of its turns"};
    return turnover;
  }

 private:
  Vec3 placeFor(Meter& meter, StepStream& stream) const {
    Vec3 place = randomPlace(atoms, meter, stream);
    // As in LAMMPS, the region has risen for a whole interval by the first turn.
    const double lead = static_cast<double>(every - 1) * meter.settings.timeStep;
    if (above.empty()) return place + Vec3{0, 0, rise * (meter.time - firstTime + lead)};
    Selection below;
    if (reach) {
      below.terms = {{.kind = Term::Kind::cylinder,
                      .axis = 2,
                      .repeats = true,
                      .point = {place.x, place.y, -Selection::far},
                      .other = {0, 0, Selection::far},
                      .radius = *reach}};
    }
    meter.tabulate(below, ReadExtent{});
    const Summary heights = meter.summarize(below, 2);
    place.z = (heights.count > 0 ? heights.most : meter.outline.corner.z) + above[0] +
              stream.uniform() * (above[1] - above[0]);
    return place;
  }

  Vec3 velocityFor(const Vec3& place, StepStream& stream) const {
    Vec3 v = velocity;
    for (int axis = 0; axis < 3 && otherVelocity; ++axis)
      v[axis] += stream.uniform() * ((*otherVelocity)[axis] - v[axis]);
    const Vec3 aim = target.value_or(place) - place;
    return aim == Vec3{} ? v : aim * std::sqrt(dot(v, v) / dot(aim, aim));
  }

  std::int64_t deposited_ = 0, nextId_ = 0;
};

}  // namespace comd::edits
