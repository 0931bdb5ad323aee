// A neighbour search on the host that has nothing in common with the back ends' cells and lists.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "checks/reference.hpp"
#include "support/threads.hpp"

namespace comd {

/// Finds neighbours by sorting the atoms into square columns, and each column by height. It knows
/// no periodic images: they must be among the atoms.
class ColumnSearch {
 public:
  /// Sorts `atoms`.
  ColumnSearch(std::vector<AtomState>& atoms, double radius)
      : atoms_(atoms), radius_(radius), places_(atoms.size()) {
    sortOnAllThreads(atoms, [&](const AtomState& atom) { return placeOf(atom.position); });
#pragma omp parallel for if (freeThreads() > 1)
    for (std::size_t i = 0; i < atoms.size(); ++i) places_[i] = placeOf(atoms[i].position);
  }

  /// Returns the number of atoms if there is no such one.
  std::size_t find(const AtomState& wanted) const {
    std::size_t i = firstFrom(placeOf(wanted.position));
    while (i < atoms_.size() &&
           (atoms_[i].id != wanted.id || atoms_[i].position != wanted.position))
      ++i;
    return i;
  }

  void operator()(std::size_t atom, std::vector<Neighbor>& neighbors) const {
    const auto [x, y, z] = places_[atom];
    for (int column = 0; column < 9; ++column) {
      const Place top{x + column % 3 - 1, y + column / 3 - 1, z + radius_};
      const Place bottom{std::get<0>(top), std::get<1>(top), z - radius_};
      for (std::size_t j = firstFrom(bottom); j < places_.size() && places_[j] <= top; ++j) {
        const Vec3 separation = atoms_[j].position - atoms_[atom].position;
        if (j != atom && dot(separation, separation) <= radius_ * radius_)
          neighbors.push_back({j, {}});
      }
    }
  }

 private:
  using Place = std::tuple<int, int, double>;

  Place placeOf(const Vec3& p) const {
    return {static_cast<int>(std::floor(p.x / radius_)),
            static_cast<int>(std::floor(p.y / radius_)), p.z};
  }
  std::size_t firstFrom(const Place& place) const {
    return std::ranges::lower_bound(places_, place) - places_.begin();
  }

  const std::vector<AtomState>& atoms_;
  double radius_;
  std::vector<Place> places_;
};

}  // namespace comd
