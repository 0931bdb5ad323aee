// LAMMPS's aveforce: along the axes that are given, each atom gets the mean force of all of them,
// plus that value. They then move as one. In a minimisation the value F has the energy −F·x.
#pragma once

#include "parts/fix.hpp"

namespace comd::fixes {

class AverageForce : public PartOf<AverageForce, Fix> {
 public:
  static constexpr const char* key = "average_force";

  Triple<MaybeSchedule> force;  // eV/Å on each atom

  struct ReadForce {
    COMD_INLINE std::array<double, 4> operator()(const Atom& atom) const {
      return {atom.force.x, atom.force.y, atom.force.z, 1};
    }
  };

  struct Share {
    Vec3 mean, more;
    std::uint32_t spared;  // axes

    COMD_INLINE void operator()(Atom& atom) const {
      atom.setForce(alongEither(spared, atom.force, mean + more), -dot(more, atom.unwrapped()));
    }
  };
  using Actions = TypeList<ReadForce, Share>;

  Fields parameters() override { return {{"force", &force}}; }
  Role role() const override {
    return {.pushes = true, .hasEnergy = true, .minimizes = true, .unwraps = true};
  }
  void check(const Premises& /*premises*/) const override {
    require(axesWithout(force) != heldWholly, "it needs at least one component");
  }

  void push(Step& step) override {
    const auto [x, y, z, count] = step.sum(atoms, ReadForce{});
    if (count > 0) step.apply(Share{Vec3{x, y, z} * (1 / count), step(force), axesWithout(force)});
  }
};

}  // namespace comd::fixes
