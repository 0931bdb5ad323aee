// Places on the host, among which those near another are found, across the periodic faces too.
#pragma once

#include <map>
#include <vector>

#include "physics/space.hpp"

namespace comd {

class Crowd {
 public:
  Crowd(const Space& space, double radius) : space_(space), radius_(radius) {}

  void add(const Vec3& place);
  /// Those nearer than the radius, by the order in which they were added.
  std::vector<std::size_t> near(const Vec3& place) const;

 private:
  using Cell = std::array<std::int64_t, 3>;
  Cell cellOf(const Vec3& place) const;

  Space space_;
  double radius_;
  std::vector<Vec3> places_;
  std::multimap<Cell, std::size_t> byCell_;
};

}  // namespace comd
