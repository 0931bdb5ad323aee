// LAMMPS's msd: the mean square of the displacements since the compute was added, in Å², along each
// axis and in all.
#pragma once

#include "parts/compute.hpp"

namespace comd::computes {

class Msd : public PartOf<Msd, NumberCompute> {
 public:
  static constexpr const char* key = "msd";

  bool withoutDrift = false;  // of their centre of mass
  /// Unless it is 0, each atom counts from the mean of its places at the multiples of this step.
  std::int64_t averageEvery = 0;

  struct ReadDrift {
    int slot;

    COMD_INLINE std::array<double, 4> operator()(const Atom& atom) const {
      const double mass = atom.mass / units::amu;
      const Vec3 d = (atom.unwrapped() - atom.memory(slot)) * mass;
      return {mass, d.x, d.y, d.z};
    }
  };

  struct ReadSquares {
    int slot;
    Vec3 drift;

    COMD_INLINE std::array<double, 4> operator()(const Atom& atom) const {
      const Vec3 d = atom.unwrapped() - atom.memory(slot) - drift;
      return {1, d.x * d.x, d.y * d.y, d.z * d.z};
    }
  };
  using Actions = TypeList<ReadDrift, ReadSquares>;

  Fields parameters() override {
    return {{"without_drift", &withoutDrift}, {"average_every", &averageEvery}};
  }
  Fields state() override { return {{"samples", &samples_}}; }
  Role role() const override { return {.anchors = true, .movesAnchors = averageEvery > 0}; }
  void check(const Premises& /*premises*/) const override {
    require(averageEvery >= 0, "average_every must not be negative");
  }
  Names columns(Others /*others*/) const override { return {"x", "y", "z", "total"}; }

  std::int64_t nextSample(std::int64_t step) const override {
    return averageEvery > 0 ? nextMultiple(std::max(step, firstStep), averageEvery) : INT64_MAX;
  }
  void sample(Meter& meter) override {
    meter.tabulate({}, ReadUnwrapped{});
    meter.gauges.remember(static_cast<int>(memory), 1 / static_cast<double>(++samples_));
  }

  std::vector<double> sums(Meter& meter) const override {
    ReadSquares squares{static_cast<int>(memory), {}};
    if (withoutDrift) {
      const auto [mass, x, y, z] = meter.sum(atoms, ReadDrift{squares.slot});
      if (mass > 0) squares.drift = Vec3{x, y, z} * (1 / mass);
    }
    const auto [count, x, y, z] = meter.sum(atoms, squares);
    const double scale = 1 / std::max(count, 1.0);
    return {x * scale, y * scale, z * scale, (x + y + z) * scale};
  }

 private:
  std::int64_t samples_ = 2;  // LAMMPS counts the first place twice
};

}  // namespace comd::computes
