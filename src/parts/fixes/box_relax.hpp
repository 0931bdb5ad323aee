// LAMMPS's box/relax: in a minimisation, each component of the box that has a pressure yields until
// the stress is that. engine/minimizer.hpp carries it out.
#pragma once

#include "parts/load.hpp"

namespace comd::fixes {

class BoxRelax : public PartOf<BoxRelax, Fix> {
 public:
  static constexpr const char* key = "box_relax";

  Load load;
  double largestStrain = PressureControl{}.largestStrain;  // in one iteration

  Fields parameters() override {
    return load.fields() + Fields{{"largest_strain", &largestStrain}};
  }
  Role role() const override {
    return {.minimizes = true, .reshapes = load.yields(), .isIsotropic = load.isIsotropic()};
  }
  bool actsIn(bool minimization) const override { return minimization; }
  void check(const Premises& premises) const override {
    require(load.isGiven() && atoms.hasAll(), "it needs a pressure, and takes all atoms along");
    require(largestStrain > 0 && largestStrain <= 0.1,
            "its largest_strain must be above 0 and at most 0.1");
    for (int k = 0; k < componentCount; ++k)
      require(load.pressure[k].value_or(0).isConstant(), "no time passes in a minimisation");
    load.check(premises.box);
  }

  std::optional<PressureControl> loadOnMinimum() const override {
    Triangle target;
    for (int k = 0; k < componentCount; ++k) target[k] = load.pressure[k].value_or(0).at(0);
    const double mean = load.hydrostatic(target);
    PressureControl control{.pressure = mean,
                            .yields = load.yields(),
                            .tied = load.tied,
                            .largestStrain = largestStrain};
    for (int k = 0; k < componentCount; ++k)
      control.deviation[k] = load.pressure[k] ? target[k] - (k < 3 ? mean : 0) : 0;
    return control;
  }
};

}  // namespace comd::fixes
