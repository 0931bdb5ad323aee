// The search that the back ends are held to: every image of every atom against every atom.
#pragma once

#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "checks/reference.hpp"
#include "physics/box.hpp"

namespace comd {

/// By atom.
using NeighborTable = std::vector<std::vector<Neighbor>>;

/// The images of a point `offset` away along one axis that lie within `radius`.
struct ImageRange {
  int first = 0, last = 0;

  ImageRange(const Box& box, int axis, double offset, double radius) {
    if (!box.periodic()[axis]) return;
    first = static_cast<int>(std::ceil((-radius - offset) / box.edges()[axis]));
    last = static_cast<int>(std::floor((radius - offset) / box.edges()[axis]));
  }
};

/// Calls `visit(shift)` for each image of `other` that lies within `radius` of `centre`.
template <class Visitor>
void forEachImage(const Vec3& centre, const Vec3& other, const Box& box, double radius,
                  const Visitor& visit) {
  const Vec3 offset = other - centre;
  const auto [a, b, c] = columnsOf(box.cell());
  const ImageRange zs(box, 2, offset.z, radius);
  for (int z = zs.first; z <= zs.last; ++z) {
    const ImageRange ys(box, 1, offset.y + z * c.y, radius);
    for (int y = ys.first; y <= ys.last; ++y) {
      const ImageRange xs(box, 0, offset.x + z * c.x + y * b.x, radius);
      for (int x = xs.first; x <= xs.last; ++x) {
        const Vec3 shift = a * x + b * y + c * z;
        if (dot(offset + shift, offset + shift) <= radius * radius) visit(shift);
      }
    }
  }
}

inline NeighborTable searchAllPairs(std::span<const AtomState> atoms, const Box& box,
                                    double radius) {
  NeighborTable table(atoms.size());
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      forEachImage(atoms[i].position, atoms[j].position, box, radius, [&](const Vec3& shift) {
        if (j != i || shift != Vec3{}) table[i].push_back({j, shift});
        if (j != i) table[j].push_back({i, Vec3{} - shift});
      });
    }
  }
  return table;
}

inline std::vector<AtomResult> computeAll(const Evaluator& evaluator,
                                          std::span<const AtomState> atoms,
                                          const NeighborTable& table,
                                          const PlainRequest& request = {}) {
  std::vector<std::size_t> all(atoms.size());
  std::iota(all.begin(), all.end(), 0);
  const auto search = [&](std::size_t atom, std::vector<Neighbor>& found) { found = table[atom]; };
  std::vector<AtomResult> results;
  computePlainly(evaluator, atoms, all, search, request,
                 [&](std::size_t /*k*/, const AtomResult& result, const VirialTensor& /*pairs*/) {
                   results.push_back(result);
                 });
  return results;
}

}  // namespace comd
