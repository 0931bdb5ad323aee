// A neighbour search on the host that has nothing in common with the back ends' cells and lists.
#pragma once

#include <algorithm>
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
    for (std::size_t i = 0; i < atoms.size(); ++i) {
      const Vec3& position = atoms[i].position;
      sorted_[i] = {columnAt(indexOf(position.x), indexOf(position.y)), position, i};
    }
    sortOnAllThreads(sorted_, [](const Entry& entry) { return entry.place(); });
  }

  /// Returns the number of atoms if there is no such one.
  std::size_t find(const AtomState& wanted) const {
    const Vec3& position = wanted.position;
    const auto found = std::find_if(
        firstFrom({columnAt(indexOf(position.x), indexOf(position.y)), position.z}), sorted_.end(),
        [&](const Entry& e) { return e.position == position && atoms_[e.atom].id == wanted.id; });
    return found == sorted_.end() ? atoms_.size() : found->atom;
  }

  void operator()(std::size_t atom, std::vector<Neighbor>& neighbors) const {
    const Vec3 center = atoms_[atom].position;
    const Region around = Region{center, center}.grown(radius_ * (1 + 1e-6));
    const int lowX = indexOf(around.low.x), highX = indexOf(around.high.x);
    for (int y = indexOf(around.low.y), highY = indexOf(around.high.y); y <= highY; ++y) {
      for (int x = lowX; x <= highX; ++x) {
        const Place top{columnAt(x, y), around.high.z};
        for (auto e = firstFrom({top.column, around.low.z});
             e != sorted_.end() && !(top < e->place()); ++e) {
          const Vec3 d = e->position - center;
          if (dot(d, d) <= radius_ * radius_ && e->atom != atom) neighbors.push_back({e->atom, {}});
        }
      }
    }
  }

 private:
  static constexpr double narrowest = 5;  // Å; a short search then seldom leaves its column

  struct Place {
    std::int64_t column;
    double height;

    bool operator<(const Place& other) const {
      return column != other.column ? column < other.column : height < other.height;
    }
  };
  struct Entry {
    std::int64_t column;
    Vec3 position;
    std::size_t atom;

    Place place() const { return {column, position.z}; }
  };

  int indexOf(double coordinate) const { return static_cast<int>(std::floor(coordinate / width_)); }
  static std::int64_t columnAt(int x, int y) { return x * (std::int64_t{1} << 32) + y; }
  std::vector<Entry>::const_iterator firstFrom(const Place& place) const {
    return std::partition_point(sorted_.begin(), sorted_.end(),
                                [&](const Entry& entry) { return entry.place() < place; });
  }

  const std::vector<AtomState>& atoms_;
  double radius_, width_;
  std::vector<Entry> sorted_;
};

}  // namespace comd
