// LAMMPS's create_atoms random: atoms at random places in a region, each clear of all others if a
// distance is given.
#pragma once

#include "parts/crowd.hpp"
#include "parts/edit.hpp"

namespace comd::edits {

class CreateAtRandom : public PartOf<CreateAtRandom, Source> {
 public:
  static constexpr const char* key = "create_at_random";

  std::int64_t count = 0;
  double clearance = 0;          // Å
  std::int64_t attempts = 1000;  // for each
  std::int64_t seed = 0;

  Fields parameters() override {
    return sourceFields() + Fields{{"count", &count},
                                   {"clearance", &clearance},
                                   {"attempts", &attempts},
                                   {"seed", &seed}};
  }
  void check(const Premises& premises) const override {
    Source::check(premises);
    require(count >= 1 && count <= 10'000'000, "it creates 1 to 10,000,000 atoms");
    require(clearance >= 0 && attempts >= 1, "it needs an attempt, and no negative clearance");
  }

  Turnover act(Meter& meter) override {
    Crowd crowd(meter.space, clearance);
    if (clearance > 0) {
      for (const AtomState& atom : statesOf(meter, nearRegion(atoms, clearance, meter)))
        crowd.add(meter.space.placeOf(atom.position));
    }
    Turnover turnover = nothingYet();
    StepStream stream = streamAt(meter, seed);
    std::uint64_t made = 0;
    for (std::int64_t misses = 0; std::cmp_less(made, count) && misses < attempts; ++misses) {
      const Vec3 place = randomPlace(atoms, meter, stream);
      if (clearance > 0 && !crowd.near(place).empty()) continue;
      if (clearance > 0) crowd.add(place);
      if (meter.setup.ranks.isRoot()) turnover.added.push_back({made, place, {}});
      made += 1;
      misses = -1;
    }
    if (std::cmp_less(made, count))
      turnover.warnings = {label() + " found room for only " + std::to_string(made) + " atoms"};
    return turnover;
  }
};

}  // namespace comd::edits
