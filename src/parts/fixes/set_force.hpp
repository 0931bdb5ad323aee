// LAMMPS's setforce: the components that are given replace those of the force so far.
#pragma once

#include "parts/fix.hpp"
#include "parts/thermometer.hpp"

namespace comd::fixes {

class SetForce : public PartOf<SetForce, Fix> {
 public:
  static constexpr const char* key = "set_force";

  Triple<MaybeSchedule> force;  // eV/Å

  struct Replace {
    Vec3 force;
    std::uint32_t spared;  // axes

    COMD_INLINE void operator()(Atom& atom) const {
      atom.setForce(alongEither(spared, atom.force, force));
    }
  };
  using Actions = TypeList<Replace>;

  Fields parameters() override { return {{"force", &force}}; }
  Role role() const override {
    return {.pushes = true, .minimizes = true, .isIsotropic = isZero() && axesWithout(force) == 0};
  }
  void check(const Premises& premises) const override {
    require(axesWithout(force) != heldWholly, "it needs at least one component");
    require(!premises.settings.minimize || isZero(),
            "a force other than 0 has no energy to minimise: use add_force");
  }

  /// Atoms that all have one velocity are a grip. Any others will run into each other.
  void start(Step& step) override {
    if (!isZero() || axesWithout(force) != 0) return;
    const Warmth own = Thermometer{.withoutFlow = true}.read(step, atoms & step.integrated.value());
    if (own.temperature(step.settings) > 1e-3) {
      step.warnings.push_back(label() +
                              " takes all force from atoms that are in thermal motion, so they "
                              "fly on: set their velocities, or hold them with a move of 0");
    }
  }

  void push(Step& step) override { step.apply(Replace{step(force), axesWithout(force)}); }

 private:
  bool isZero() const {
    const Schedule zero;
    return force.x.value_or(0) == zero && force.y.value_or(0) == zero &&
           force.z.value_or(0) == zero;
  }
};

}  // namespace comd::fixes
