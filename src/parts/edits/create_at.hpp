// LAMMPS's create_atoms single: one atom, at a place.
#pragma once

#include "parts/edit.hpp"

namespace comd::edits {

class CreateAt : public PartOf<CreateAt, Source> {
 public:
  static constexpr const char* key = "create_at";

  Vec3 place, velocity;  // Å, and Å/fs

  Fields parameters() override {
    return sourceFields() + Fields{{"position", &place}, {"velocity", &velocity}};
  }

  Turnover act(Meter& meter) override {
    Turnover turnover = nothingYet();
    if (meter.setup.ranks.isRoot()) turnover.added = {{0, place, velocity}};
    return turnover;
  }
};

}  // namespace comd::edits
