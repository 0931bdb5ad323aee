#include "parts/crowd.hpp"

#include "backend/cell_grid.hpp"

namespace comd {

Crowd::Cell Crowd::cellOf(const Vec3& place) const {
  const double width = std::max(radius_, 0.1);
  const auto along = [&](double x) { return static_cast<std::int64_t>(std::floor(x / width)); };
  return {along(place.x), along(place.y), along(place.z)};
}

void Crowd::add(const Vec3& place) {
  const Vec3 inside = space_.placeOf(place - space_.corner);
  byCell_.emplace(cellOf(inside), places_.size());
  places_.push_back(inside);
}

std::vector<std::size_t> Crowd::near(const Vec3& place) const {
  const CellBlock around = CellBlock{{}, {1, 1, 1}}.grown(1);
  const Axes& periodic = space_.box.periodic();
  const Region box = Region::around(space_.box.cell()).shifted(space_.corner);
  std::vector<std::size_t> found;
  for (std::uint32_t k = 0; k < around.count(); ++k) {
    const Int3 n = around.cell(k);
    if ((n.x != 0 && !periodic.x) || (n.y != 0 && !periodic.y) || (n.z != 0 && !periodic.z))
      continue;
    const Vec3 image = space_.placeOf(place - space_.corner) + space_.box.shiftOf(n);
    if (periodic == allAxes && !box.isNear(image, radius_)) continue;
    const Cell middle = cellOf(image);
    for (std::uint32_t row = 0; row < 9; ++row) {
      const Int3 step = around.cell(row);
      const Cell first{middle[0] + step.x, middle[1] + step.y, middle[2] - 1};
      const Cell last{first[0], first[1], middle[2] + 1};
      for (auto one = byCell_.lower_bound(first); one != byCell_.end() && one->first <= last;
           ++one) {
        const Vec3 separation = places_[one->second] - image;
        if (dot(separation, separation) < radius_ * radius_) found.push_back(one->second);
      }
    }
  }
  return found;
}

}  // namespace comd
