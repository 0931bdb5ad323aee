#include "domain/decomposition.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace comd {
namespace {

std::vector<int> divisorsOf(int number) {
  std::vector<int> divisors;
  for (int divisor = 1; divisor <= number / divisor; ++divisor) {
    if (number % divisor != 0) continue;
    divisors.push_back(divisor);
    if (divisor != number / divisor) divisors.push_back(number / divisor);
  }
  std::ranges::sort(divisors);
  return divisors;
}

/// The fraction of the axis below which lies `share` of the weight.
double quantile(const std::vector<double>& cumulative, double share) {
  const double weight = share * cumulative.back();
  const auto above = std::upper_bound(cumulative.begin(), cumulative.end() - 1, weight);
  const double within = (weight - above[-1]) / (above[0] - above[-1]);
  return (static_cast<double>(above - cumulative.begin() - 1) + within) /
         static_cast<double>(cumulative.size() - 1);
}

}  // namespace

Int3 chooseGrid(int ranks, const Vec3& size, double reach) {
  Int3 best{1, 1, ranks};
  double least = std::numeric_limits<double>::infinity();
  for (const int x : divisorsOf(ranks)) {
    for (const int y : divisorsOf(ranks / x)) {
      const Int3 grid{x, y, ranks / x / y};
      double grown = 1;
      for (int axis = 0; axis < 3; ++axis) grown *= size[axis] / grid[axis] + 2 * reach;
      // Among equals the first wins, which leaves the rows along x long.
      if (grown < least * (1 - 1e-9)) {
        least = grown;
        best = grid;
      }
    }
  }
  return best;
}

AtomProfile ProfileSlices::profile(const std::vector<int>& counts) {
  AtomProfile profile;
  auto slice = counts.begin();
  for (std::vector<double>& weights : profile) {
    weights.assign(slice, slice + each);
    slice += each;
  }
  return profile;
}

Decomposition::Decomposition(const Box& box, const Int3& grid, const AtomProfile& profile,
                             const Region& extent)
    : box_(box), grid_(grid) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double> weights = profile[axis].empty() ? std::vector{1.0} : profile[axis];
    std::vector<double> cumulative{0};
    std::partial_sum(weights.begin(), weights.end(), std::back_inserter(cumulative));
    const double low = extent.low[axis];
    planes_[axis] = {low};
    for (int slab = 1; slab < grid[axis]; ++slab) {
      const double share = static_cast<double>(slab) / grid[axis];
      planes_[axis].push_back(box.snap(low + extent.size()[axis] * quantile(cumulative, share)));
    }
    planes_[axis].push_back(extent.high[axis]);
  }
}

void Decomposition::follow(const Box& box, const Region& extent) {
  for (int axis = 0; axis < 3; ++axis) {
    const double stretch = box.edges()[axis] / box_.edges()[axis];
    for (double& plane : planes_[axis])
      plane = std::clamp(box.snap(plane * stretch), extent.low[axis], extent.high[axis]);
    planes_[axis].front() = extent.low[axis];
    planes_[axis].back() = extent.high[axis];
  }
  box_ = box;
}

Region Decomposition::region(int rank) const {
  const Int3 place{rank % grid_.x, rank / grid_.x % grid_.y, rank / grid_.x / grid_.y};
  Region region;
  for (int axis = 0; axis < 3; ++axis) {
    region.low[axis] = planes_[axis][place[axis]];
    region.high[axis] = planes_[axis][place[axis] + 1];
  }
  return region;
}

int Decomposition::slabOf(int axis, double coordinate) const {
  const std::vector<double>& planes = planes_[axis];
  const auto first = planes.begin() + 1;
  return static_cast<int>(std::upper_bound(first, planes.end() - 1, coordinate) - first);
}

int Decomposition::owner(const Vec3& position) const {
  return rankAt({slabOf(0, position.x), slabOf(1, position.y), slabOf(2, position.z)});
}

std::vector<Decomposition::Slab> Decomposition::slabsOver(int axis, const Region& query) const {
  const double edge = box_.edges()[axis];
  const double low = query.low[axis];
  const double high = query.high[axis];
  const bool periodic = box_.periodic()[axis];
  std::vector<Slab> slabs;
  for (int image = periodic ? static_cast<int>(std::floor(low / edge)) - 1 : 0;
       periodic ? image * edge < high : image == 0; ++image) {
    const double shift = image * edge;
    for (int slab = slabOf(axis, low - shift);
         slab < grid_[axis] && planes_[axis][slab] + shift < high; ++slab) {
      if (planes_[axis][slab + 1] + shift > low) slabs.push_back({slab, image});
    }
  }
  return slabs;
}

/// In a tilted box, an image along z is shifted along y and x too, and one along y along x.
std::vector<Decomposition::Image> Decomposition::overlapping(const Region& query) const {
  const auto seenFrom = [&](const Int3& image) {
    return query.shifted(Vec3{} - box_.shiftOf(image));
  };
  std::vector<Image> images;
  for (const Slab& z : slabsOver(2, query)) {
    for (const Slab& y : slabsOver(1, seenFrom({0, 0, z.image}))) {
      for (const Slab& x : slabsOver(0, seenFrom({0, y.image, z.image}))) {
        const Int3 count{x.image, y.image, z.image};
        images.push_back({rankAt({x.index, y.index, z.index}), box_.shiftOf(count), count});
      }
    }
  }
  std::ranges::stable_sort(images, {}, &Image::rank);
  return images;
}

}  // namespace comd
