// Each element's mean-square displacement.
#pragma once

#include "engine/engine.hpp"
#include "physics/rigid_motion.hpp"

namespace comd {

struct AddDisplacement {
  Box box;
  BySpecies<double> weights;

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, WeightedMean& mean) const {
    mean.add(weights[atoms.species[i]], displacementOf(atoms.state(i), box));
  }
};

struct AddSquareDisplacement {
  Box box;
  std::uint32_t species;
  Vec3 shift;  // of the frame of rest, Å

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i,
                              MeanSquareDisplacement& sum) const {
    if (atoms.species[i] == species) sum.add(displacementOf(atoms.state(i), box) - shift);
  }
};

/// By species, if the rows want them. They are taken about the centre of mass, unless held atoms
/// mark the frame of rest.
template <Backend B>
std::vector<double> meanSquareDisplacements(Engine<B>& engine) {
  if (!engine.setup.settings.msd) return {};
  const std::vector<Element>& elements = engine.setup.potential.elements;
  const Box& box = engine.state.box;
  Vec3 shift;
  if (!engine.setup.initial.dof().holdsAny())
    shift =
        engine.template overAll<WeightedMean>(AddDisplacement{box, weightsOf(elements)}).value();
  std::vector<double> means(elements.size());
  for (std::uint32_t species = 0; species < means.size(); ++species) {
    const AddSquareDisplacement add{box, species, shift};
    means[species] = engine.template overAll<MeanSquareDisplacement>(add).value();
  }
  return means;
}

}  // namespace comd
