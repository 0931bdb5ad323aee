// Velocity Verlet with the all-pairs search: no cells, lists, ghosts or ranks.
#pragma once

#include "all_pairs.hpp"
#include "physics/units.hpp"
#include "scene.hpp"

namespace comd {

class PlainRun {
 public:
  explicit PlainRun(const Scene& scene)
      : atoms(scene.atoms), scene_(scene), evaluator_(scene.potential, scene.precision) {
    computeForces();
  }

  void advanceTo(std::int64_t step) {
    for (; step_ < step; ++step_) {
      halfKick();
      for (AtomState& atom : atoms) {
        const Vec3 move = scene_.box.snap(atom.velocity * scene_.timeStep);
        atom.position = scene_.box.wrap(atom.position + move);
      }
      computeForces();
      halfKick();
    }
  }

  std::vector<AtomState> atoms;
  std::vector<AtomResult> results;

 private:
  void computeForces() {
    // The passes apply the cutoff themselves, in their own precision.
    const double radius = scene_.potential.cutoff + 0.01;
    results = computeAll(*evaluator_, atoms, searchAllPairs(atoms, scene_.box, radius),
                         {.stress = scene_.stress});
  }

  void halfKick() {
    for (std::size_t i = 0; i < atoms.size(); ++i) {
      const double mass = scene_.potential.elements[atoms[i].species].mass * units::amu;
      atoms[i].velocity = atoms[i].velocity + results[i].force * (0.5 * scene_.timeStep / mass);
    }
  }

  const Scene& scene_;
  HostEvaluator evaluator_;
  std::int64_t step_ = 0;
};

}  // namespace comd
