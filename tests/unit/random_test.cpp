#include "physics/random.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "physics/crystal.hpp"

namespace comd {
namespace {

/// Of 90,000 values. The bounds are five standard errors.
template <class Draw>
void expectStandardNormal(const Draw& draw) {
  constexpr int count = 30'000;
  double mean = 0, second = 0, fourth = 0, cross = 0;
  for (int k = 0; k < count; ++k) {
    const Vec3 v = draw(k);
    for (int axis = 0; axis < 3; ++axis) {
      mean += v[axis] / (3 * count);
      second += std::pow(v[axis], 2) / (3 * count);
      fourth += std::pow(v[axis], 4) / (3 * count);
      cross += v[axis] * v[(axis + 1) % 3] / (3 * count);
    }
  }
  EXPECT_NEAR(mean, 0, 0.017);
  EXPECT_NEAR(second, 1, 0.024);
  EXPECT_NEAR(fourth, 3, 0.17);
  EXPECT_NEAR(cross, 0, 0.017);
}

TEST(Random, GaussiansAreStandardNormal) {
  expectStandardNormal([](int id) { return gaussianVector(ComdStream(id, 123, 0)); });
  expectStandardNormal([](int id) { return gaussianVector(StepStream(id, 7, 0)); });
  expectStandardNormal([](int step) { return gaussianVector(StepStream(7, step, 0)); });
  expectStandardNormal([](int seed) { return gaussianVector(ComdStream(7, 123, seed)); });
  expectStandardNormal([](int seed) { return gaussianVector(StepStream(7, 7, scramble(seed))); });
}

TEST(Random, StreamsDifferByPurposeAndByEveryPartOfTheIdAndStep) {
  std::set<double> firsts;
  constexpr std::array<std::uint64_t, 7> numbers{
      0, 1, 2, 1ULL << 32, (1ULL << 32) + 1, 1ULL << 33, (1ULL << 40) - 1};
  for (const std::uint64_t id : numbers) {
    firsts.insert(ComdStream(id, ComdStream::velocities, 0).uniform());
    firsts.insert(ComdStream(id, ComdStream::displacements, 0).uniform());
    for (const std::uint64_t step : numbers) {
      firsts.insert(StepStream(id, static_cast<std::int64_t>(step), 0).uniform());
    }
  }
  EXPECT_EQ(firsts.size(), 7U * (2 + 7));
  EXPECT_GE(*firsts.begin(), 0);
  EXPECT_LT(*firsts.rbegin(), 1);
}

TEST(Random, ShuffledIsAPermutation) {
  for (const std::uint64_t count : {1, 2, 3, 4, 5, 16, 17, 1000, 4096, 4097}) {
    std::vector<std::uint64_t> indices(count), places;
    std::iota(indices.begin(), indices.end(), 0);
    for (const std::uint64_t index : indices) places.push_back(shuffled(index, count, 0));
    std::ranges::sort(places);
    EXPECT_EQ(places, indices) << count;
  }
}

TEST(Random, ShuffledSpreadsNeighboursOverTheWholeRangePast2To32) {
  constexpr std::uint64_t count = 100'000'000'000;
  std::array<int, 10> tenths{};
  for (std::uint64_t index = count - 10'000; index < count; ++index) {
    tenths.at(shuffled(index, count, 0) / (count / 10)) += 1;
  }
  for (const int found : tenths) EXPECT_NEAR(found, 1000, 150);
}

TEST(Crystal, IdsAndCountsPass2To32) {
  const Crystal crystal(Lattice::fcc, 4, {5000, 4000, 3000});
  EXPECT_EQ(crystal.siteCount(), 240'000'000'000U);
  EXPECT_EQ(crystal.site({0, 0, 1}, 2).id, 6U);
  EXPECT_EQ(crystal.site({0, 1, 0}, 0).id, 12'000U);
  EXPECT_EQ(crystal.site({100, 0, 0}, 0).id, 4'800'000'000U);
  const AtomState last = crystal.site({4999, 3999, 2999}, 3);
  EXPECT_EQ(last.id, crystal.siteCount() - 1);
  EXPECT_EQ(last.position, (Vec3{19'999, 15'999, 11'997}));
}

TEST(Crystal, CompositionIsExact) {
  Crystal crystal(Lattice::bcc, 3, {5, 10, 1});
  crystal.speciesEnd[0] = 13;
  crystal.speciesEnd[1] = 13 + 60;
  std::array<int, 3> counts{};
  for (int site = 0; site < 100; ++site) {
    counts.at(crystal.site({site / 20, site / 2 % 10, 0}, site % 2).species) += 1;
  }
  EXPECT_EQ(counts, (std::array{13, 60, 27}));
}

}  // namespace
}  // namespace comd
