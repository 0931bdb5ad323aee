#include "physics/rigid_motion.hpp"

#include <algorithm>
#include <cmath>

namespace comd {

BySpecies<double> weightsOf(std::span<const Element> elements) {
  const double heaviest = std::ranges::max(elements, {}, &Element::mass).mass;
  BySpecies<double> weights{};
  for (std::size_t species = 0; species < elements.size(); ++species)
    weights[species] = elements[species].mass / heaviest;
  return weights;
}

Vec3 WeightedMean::value() const {
  Vec3 mean;
  for (int axis = 0; axis < 3; ++axis) {
    if (weight[axis].value() > 0) mean[axis] = sum[axis].value() / weight[axis].value();
  }
  return mean;
}

std::vector<Vec3> freeAxesOf(const Box& box) {
  std::vector<Vec3> periodic;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 edge = columnsOf(box.cell())[axis];
    if (box.periodic()[axis]) periodic.push_back(unitAlong(edge));
  }
  if (periodic.empty()) return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  return periodic.size() == 1 ? periodic : std::vector<Vec3>{};
}

/// I·v, with I = Σ weight·(r² − r⊗r).
Vec3 Spin::inertiaTimes(const Vec3& v) const {
  const Triangle m = moments.value();
  return v * trace(m) - symmetricTimes(m, v);
}

/// Solves I·ω = L one axis at a time, each first made independent of those before it. A row of
/// atoms has no inertia about its own line, and that axis is passed over.
Vec3 Spin::angularVelocity(std::span<const Vec3> axes) const {
  const Vec3 total{momentum.x.value(), momentum.y.value(), momentum.z.value()};
  std::vector<Vec3> done;
  Vec3 omega;
  for (Vec3 axis : axes) {
    for (const Vec3& other : done)
      axis = axis - other * (dot(axis, inertiaTimes(other)) / dot(other, inertiaTimes(other)));
    const double inertia = dot(axis, inertiaTimes(axis));
    if (!(inertia > 1e-9 * trace(moments.value()) * dot(axis, axis))) continue;
    omega = omega + axis * (dot(axis, total) / inertia);
    done.push_back(axis);
  }
  return omega * (1 / lengthUnit);
}

double Spin::squaredSpeeds(const Vec3& angularVelocity) const {
  return dot(angularVelocity, inertiaTimes(angularVelocity)) * lengthUnit * lengthUnit;
}

}  // namespace comd
