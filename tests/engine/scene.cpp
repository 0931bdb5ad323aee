#include "scene.hpp"

#include <algorithm>
#include <stdexcept>

#include "all_pairs.hpp"

namespace comd {

Scene::Scene(Potential potential, const Vec3& size, Precision precision)
    : potential(std::move(potential)),
      precision(precision),
      box(size, precision),
      random_(bitsOf(box.volume())) {}

double Scene::uniform(double low, double high) {
  return low + (high - low) * static_cast<double>(random_() >> 11) * 0x1p-53;
}

Vec3 Scene::pointIn(const Region& region) {
  Vec3 point;
  for (int axis = 0; axis < 3; ++axis) point[axis] = uniform(region.low[axis], region.high[axis]);
  return point;
}

void Scene::add(const Vec3& position) {
  const Vec3 flow{0.02, -0.015, 0.01};               // Å/fs
  atoms.push_back({.id = atoms.size() * 0x40000001,  // most lie past 2^32
                   .species = static_cast<std::uint32_t>(random_() % potential.elements.size()),
                   .position = box.wrap(box.snap(position)),
                   .velocity = pointIn(Region{flow, flow}.grown(0.015))});
}

void Scene::scatter(std::size_t count, const std::function<Vec3()>& propose) {
  const std::size_t wanted = atoms.size() + count;
  for (std::size_t tries = 0; atoms.size() < wanted; ++tries) {
    if (tries > 1000 * count) throw std::logic_error("the scene has no room for so many atoms");
    const Vec3 position = propose();
    const auto isInTheWay = [&](const AtomState& atom) {
      bool found = false;
      forEachImage(position, atom.position, box, spacing, [&](const Vec3&) { found = true; });
      return found;
    };
    if (std::ranges::none_of(atoms, isInTheWay)) add(position);
  }
}

void Scene::scatter(std::size_t count, const Region& region) {
  scatter(count, [&] { return pointIn(region); });
}

Decomposition Scene::domains() const {
  const int ranks = Communicator::world().size();
  Bounds bounds;
  for (const AtomState& atom : atoms) bounds.add(atom.position);
  const Int3 grid = slabs ? Int3{ranks, 1, 1} : chooseGrid(ranks, box.edges(), potential.cutoff);
  return {box, grid, {}, box.extent(bounds)};
}

RunSetup Scene::setup() const {
  RunSetup setup{.ranks = Communicator::world(),
                 .domains = domains(),
                 .potential = potential,
                 .settings = {.timeStep = timeStep,
                              .precision = precision,
                              .stress = stress,
                              .overlap = overlap,
                              .mpiSelfHalo = selfHaloThroughMpi},
                 .initial = {.atomCount = atoms.size()},
                 .skin = skin};
  for (const AtomState& atom : atoms) {
    if (setup.domains.owner(atom.position) == setup.ranks.rank()) {
      setup.initial.atoms.push_back(atom);
    }
  }
  return setup;
}

}  // namespace comd
