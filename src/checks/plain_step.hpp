// Velocity Verlet for one atom, as a textbook has it. The host redoes steps with this and demands
// the back end's very bits, so it shares no code and no constants with engine/integrator.hpp.
#pragma once

#include "domain/run_setup.hpp"
#include "physics/units.hpp"

namespace comd {

class PlainStep {
 public:
  explicit PlainStep(const RunSetup& setup) : setup_(setup) {}

  const MethodSettings& settings() const { return setup_.method; }
  /// In eV·fs²/Å².
  double massOf(const AtomState& atom) const {
    return setup_.potential.elements[atom.species].mass * units::amu;
  }

  void halfKick(AtomState& atom, const Vec3& force) const {
    atom.velocity = atom.velocity + force * (0.5 * settings().timeStep / massOf(atom));
  }
  void drift(AtomState& atom) const {
    const Box& box = setup_.domains.box();
    atom.position = box.wrap(atom.position + box.snap(atom.velocity * settings().timeStep));
  }

 private:
  const RunSetup& setup_;
};

/// A method's own plain statement of how it takes an atom, with its force at `step`, up to the
/// next forces.
using Replay = void (*)(const PlainStep& plain, AtomState& atom, const Vec3& force,
                        std::int64_t step);

}  // namespace comd
