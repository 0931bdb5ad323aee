#include "physics/box.hpp"

#include <gtest/gtest.h>

#include <random>

#include "physics/orientation.hpp"
#include "physics/pair.hpp"

namespace comd {
namespace {

TEST(Box, TheGridGrowsCoarserPast4096Angstroms) {
  for (const auto& [edge, step] : {std::pair{4096.0, 0x1p-40}, {4097, 0x1p-39}, {1e7, 0x1p-28}}) {
    const Box box(Vec3{10, edge, 10}, Precision::fp64);
    EXPECT_EQ(box.snap(1 + 0.6 * step), 1 + step);
    EXPECT_EQ(box.snap(1 + 0.4 * step), 1);
    EXPECT_EQ(box.snapMove(-0.5 - 0.6 * step), -0.5 - step);
  }
}

TEST(Box, IsHalfOpen) {
  const Box box(Vec3{10, 20, 30}, Precision::fp64);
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
    const Box box(Vec3{length, length, length}, Precision::fp64);
    std::uniform_real_distribution<double> inside(0, length);
    for (int round = 0; round < 1000; ++round) {
      const Vec3 point = box.snap({inside(random), inside(random), inside(random)});
      ASSERT_EQ(box.wrap(point + box.edges()), point);
      ASSERT_EQ(box.wrap(point - box.edges()), point);
    }
  }
}

TEST(Box, ATiltedBoxWrapsEveryImageIntoItsBrick) {
  const Box box(Triangle{{9.1, 7.3, 8.7}, {4.2, -3.9, 2.2}}, Precision::fp64);
  const Vec3 point = box.snap({0.3, 7.2, 8.6});
  for (const Int3& image : {Int3{0, 0, 1}, Int3{-1, 1, 0}, Int3{3, -2, -5}}) {
    const Box::Wrapped wrapped = box.split(point + box.shiftOf(image));
    EXPECT_EQ(wrapped.inside, point);
    EXPECT_EQ(wrapped.image, image);
  }
}

TEST(Box, AnOpenAxisHasNoImages) {
  const Box box(Triangle{{10, 10, 10}, {}}, Precision::fp64, {true, false, true});
  EXPECT_EQ(box.wrap({-1, -1, 25}), (Vec3{9, -1, 5}));
}

TEST(Deformation, DoesNotDependOnTheImageThatARankHolds) {
  const Box from(Triangle{{9.1, 7.3, 8.7}, {4.2, -3.9, 2.2}}, Precision::fp64);
  const Deformation deform{from,
                           from.reshaped({{9.13, 7.29, 8.71}, {4.3, -3.8, 2.1}}, Precision::fp64)};
  const Vec3 point = from.snap({0.3, 7.2, 8.6});
  EXPECT_NE(deform(point), point);
  for (const Int3& image : {Int3{0, 0, 1}, Int3{-1, 1, 0}, Int3{1, -1, -1}})
    EXPECT_EQ(deform(point + from.shiftOf(image)), deform(point) + deform.to.shiftOf(image));
}

TEST(Orientation, TurnsAnyCellUprightAndBack) {
  const std::array<Vec3, 3> edges{{{0, 2, 2}, {2, 2, 0}, {2, 0, 2}}};  // left-handed
  const Orientation turn = Orientation::of(edges);
  EXPECT_NEAR(turn.toRun(edges[0]).x, std::sqrt(8), 1e-14);
  EXPECT_NEAR(turn.toRun(edges[1]).z, 0, 1e-14);
  EXPECT_GT(turn.toRun(edges[2]).z, 0);
  for (const Vec3& edge : edges) {
    const Vec3 error = turn.toFile(turn.toRun(edge)) - edge;
    EXPECT_LT(dot(error, error), 1e-28);
  }
  EXPECT_FALSE(Orientation::of({{{3, 0, 0}, {1, 3, 0}, {1, 1, 3}}}).turns());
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
    const double edge = Box(Vec3{3.615 * cells, 9, 9}, Precision::mixed).edges().x;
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
