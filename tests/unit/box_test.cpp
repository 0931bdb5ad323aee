#include "physics/box.hpp"

#include <gtest/gtest.h>

#include <random>

#include "physics/pair.hpp"

namespace comd {
namespace {

TEST(Box, TheGridGrowsCoarserPast4096Angstroms) {
  for (const auto& [edge, step] : {std::pair{4096.0, 0x1p-40}, {4097, 0x1p-39}, {1e7, 0x1p-28}}) {
    const Box box({10, edge, 10}, Precision::fp64);
    EXPECT_EQ(box.snap(1 + 0.6 * step), 1 + step);
    EXPECT_EQ(box.snap(1 + 0.4 * step), 1);
    EXPECT_EQ(box.snapMove(-0.5 - 0.6 * step), -0.5 - step);
  }
}

TEST(Box, IsHalfOpen) {
  const Box box({10, 20, 30}, Precision::fp64);
  EXPECT_EQ(box.wrap({10, 20, 0}), Vec3{});
  EXPECT_EQ(box.wrap({-0x1p-40, 41, -61}), (Vec3{10 - 0x1p-40, 1, 29}));
  const Region region{{}, box.edges()};
  EXPECT_TRUE(region.contains({}));
  for (const Vec3& face : {Vec3{10, 0, 0}, Vec3{0, 20, 0}, Vec3{0, 0, 30}}) {
    EXPECT_FALSE(region.contains(face));
  }
}

TEST(Box, ImagesWrapBackExactly) {
  std::mt19937 random(1);
  for (const double length : {3.615, 177.135, 4095.9, 70'001.7, 1e7}) {
    const Box box({length, length, length}, Precision::fp64);
    std::uniform_real_distribution<double> inside(0, length);
    for (int round = 0; round < 1000; ++round) {
      const Vec3 point = box.snap({inside(random), inside(random), inside(random)});
      ASSERT_EQ(box.wrap(point + box.edges()), point);
      ASSERT_EQ(box.wrap(point - box.edges()), point);
    }
  }
}

double coarseSeparation(double from, double to) {
  return signedValue(coarseCoordinate(to) - coarseCoordinate(from)) * coarseStep;
}

TEST(CoarseCoordinates, GiveSeparationsUpTo32Angstroms) {
  for (const double from : {-5.25, 0.0, 31.5, 63.75, 4096.0, Box::longestEdge}) {
    for (const double separation : {-31.75, -coarseStep, coarseStep, 2.5, 31.75}) {
      EXPECT_EQ(coarseSeparation(from, from + separation), separation) << from;
    }
  }
}

TEST(CoarseCoordinates, AnAtomAndItsImageRoundAlikeEvenOnTies) {
  for (int cells = 1; cells <= 100; ++cells) {
    const double edge = Box({3.615 * cells, 9, 9}, Precision::mixed).edges().x;
    EXPECT_NEAR(edge, 3.615 * cells, coarseStep);
    const auto edgeSteps = static_cast<std::uint32_t>(std::llrint(edge / coarseStep));
    for (const double steps : {0.25, 0.5, 0.75, 1.5}) {
      const double x = 1 + steps * coarseStep;
      EXPECT_EQ(coarseCoordinate(x + edge) - coarseCoordinate(x), edgeSteps) << cells;
    }
  }
}

}  // namespace
}  // namespace comd
