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
  ColumnSearch(const std::vector<AtomState>& atoms, double radius)
      : atoms_(atoms), radius_(radius), width_(std::max(radius, narrowest)), sorted_(atoms.size()) {
#pragma omp parallel for if (freeThreads() > 1)
    for (std::size_t i = 0; i < atoms.size(); ++i) sorted_[i] = {placeOf(atoms[i].position), i};
    sortOnAllThreads(sorted_, [](const Entry& entry) -> const Place& { return entry.place; });
  }

  /// Returns the number of atoms if there is no such one.
  std::size_t find(const AtomState& wanted) const {
    const auto found =
        std::find_if(firstFrom(placeOf(wanted.position)), sorted_.end(), [&](auto& e) {
          return atoms_[e.atom].id == wanted.id && atoms_[e.atom].position == wanted.position;
        });
    return found == sorted_.end() ? atoms_.size() : found->atom;
  }

  void operator()(std::size_t atom, std::vector<Neighbor>& neighbors) const {
    const Vec3& center = atoms_[atom].position;
    const Vec3 reach = Vec3{radius_, radius_, radius_} * (1 + 1e-6);
    const auto [lowX, lowY, bottom] = placeOf(center - reach);
    const auto [highX, highY, top] = placeOf(center + reach);
    for (int y = lowY; y <= highY; ++y) {
      for (int x = lowX; x <= highX; ++x) {
        const Place last{x, y, top};
        for (auto e = firstFrom({x, y, bottom}); e != sorted_.end() && e->place <= last; ++e) {
          const Vec3 separation = atoms_[e->atom].position - center;
          if (e->atom != atom && dot(separation, separation) <= radius_ * radius_)
            neighbors.push_back({e->atom, {}});
        }
      }
    }
  }

 private:
  static constexpr double narrowest = 5;  // Å; a short search then seldom leaves its column

  using Place = std::tuple<int, int, double>;
  struct Entry {
    Place place;
    std::size_t atom;
  };

  Place placeOf(const Vec3& p) const {
    return {static_cast<int>(std::floor(p.x / width_)), static_cast<int>(std::floor(p.y / width_)),
            p.z};
  }
  std::vector<Entry>::const_iterator firstFrom(const Place& place) const {
    return std::ranges::lower_bound(sorted_, place, {}, &Entry::place);
  }

  const std::vector<AtomState>& atoms_;
  double radius_, width_;
  std::vector<Entry> sorted_;
};

}  // namespace comd
