// LAMMPS's delete_atoms region, group and random: all of its atoms, each by some chance, or so
// many.
#pragma once

#include "parts/edit.hpp"

namespace comd::edits {

class DeleteAtoms : public PartOf<DeleteAtoms, Edit> {
 public:
  static constexpr const char* key = "delete_atoms";

  std::optional<double> chance, count;
  std::int64_t seed = 0;

  Fields parameters() override { return {{"chance", &chance}, {"count", &count}, {"seed", &seed}}; }
  Role role() const override { return {.isIsotropic = true}; }
  void check(const Premises& /*premises*/) const override {
    require(!chance || (!count && *chance >= 0 && *chance <= 1),
            "its chance must be from 0 to 1, and cannot be combined with a count");
    require(!count || (*count >= 0 && *count < 0x1p53 && *count == std::floor(*count)),
            "its count must be a whole number, and not negative");
  }

  Turnover act(Meter& meter) override {
    const std::uint64_t draw = drawAt(meter, seed);
    if (chance) return {.removed = idsOf(meter, atoms & Selection::byChance(*chance, draw))};
    if (!count) return {.removed = idsOf(meter, atoms)};
    Turnover turnover{.removed = idsOf(meter, atoms, static_cast<std::uint64_t>(*count), draw)};
    if (static_cast<double>(turnover.removed.size()) < *count)
      turnover.warnings = {label() + " found only " + std::to_string(turnover.removed.size()) +
                           " atoms"};
    return turnover;
  }
};

}  // namespace comd::edits
