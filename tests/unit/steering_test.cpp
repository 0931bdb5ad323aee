#include "physics/steering.hpp"

#include <gtest/gtest.h>

#include "engine/line_search.hpp"
#include "physics/random.hpp"

namespace comd {
namespace {

TEST(ChiSquared, HasItsMeanAndVariance) {
  constexpr int draws = 40'000;
  for (const double degrees : {1.0, 2.0, 5.0, 3000.0}) {
    double sum = 0, squares = 0;
    for (int step = 0; step < draws; ++step) {
      StepStream stream(StepStream::thermostat, step, 7);
      const double excess = chiSquared(stream, degrees) - degrees;
      sum += excess;
      squares += excess * excess;
    }
    EXPECT_NEAR(sum / draws, 0, 4 * std::sqrt(2 * degrees / draws)) << degrees;
    EXPECT_NEAR(squares / draws / (2 * degrees), 1, 0.08) << degrees;
  }
}

TEST(Ramp, IsStraightAndThenHolds) {
  const Settings settings{.targetTemperature = 300, .ramp = Ramp{700, 100, 40}};
  EXPECT_EQ(settings.temperatureAt(100), 300);
  EXPECT_EQ(settings.temperatureAt(110), 400);
  EXPECT_EQ(settings.temperatureAt(140), 700);
  EXPECT_EQ(settings.temperatureAt(9000), 700);
}

TEST(Steering, AStepIsCutToTheLongestMove) {
  const Settings settings{.timeStep = 2, .maxMove = 0.02};
  const Steering steering(settings, {}, 0);
  const auto stepFor = [&](double speed, double acceleration) {
    Motion motion;
    motion.add(1, {speed, 0, 0}, {0, acceleration, 0});
    return steering.plan(0, 0, Box(), {.motion = motion}).timeStep;
  };
  EXPECT_EQ(stepFor(0, 0), 2);
  EXPECT_EQ(stepFor(0.001, 0), 2);
  EXPECT_DOUBLE_EQ(stepFor(0.5, 0), 0.04);
  EXPECT_DOUBLE_EQ(stepFor(0, 4), 0.1);
}

TEST(LineSearch, FindsTheBottomOfAParabolaInTwoVisits) {
  for (const double guess : {0.5, 9.0}) {
    int visits = 0;
    const auto at = [&](double x) {
      visits += 1;
      return LinePoint{x, (x - 3) * (x - 3), -2 * (x - 3)};
    };
    const LineEnd end = searchLine({0, 9, 6}, guess, 100, 0, at);
    EXPECT_TRUE(end.found);
    EXPECT_DOUBLE_EQ(end.place, 3);
    EXPECT_EQ(visits, 2);
  }
}

TEST(LineSearch, GoesBackIfItsSlopeLeadsUphill) {
  double last = -1;
  const LineEnd end = searchLine({0, 0, 1}, 1, 100, 0, [&](double x) {
    return LinePoint{last = x, x, 1};
  });
  EXPECT_FALSE(end.found);
  EXPECT_EQ(end.place, 0);
  EXPECT_EQ(last, 0);
}

}  // namespace
}  // namespace comd
