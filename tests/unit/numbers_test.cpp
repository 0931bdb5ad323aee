#include "physics/elementary.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <random>

#include "physics/exact_sums.hpp"
#include "physics/receipts.hpp"

namespace comd {
namespace {

/// In units of the last place of `found`.
template <class Real>
double errorOf(Real found, long double exact) {
  const Real lastPlace = std::ldexp(std::numeric_limits<Real>::epsilon(), std::ilogb(exact));
  return static_cast<double>(std::abs(found - exact) / lastPlace);
}

TEST(Numbers, RootsAreGoodToAFewLastPlaces) {
  double worst = 0;
  for (double x = 0x1.01p-100; x < 0x1p100; x *= 1.0002) {
    const long double exact = std::sqrt(static_cast<long double>(x));
    const auto [root, inverse] = roots(x);
    worst = std::max({worst, errorOf(root, exact), errorOf(inverse, 1 / exact)});
  }
  EXPECT_LT(worst, 5);
  EXPECT_EQ(roots(0.0).root, 0);
}

TEST(Numbers, ANotANumberIsWithinNoLimit) {
  const double notANumber = std::numeric_limits<double>::quiet_NaN();
  EXPECT_TRUE(isWithin(-3.0, 3.0));
  EXPECT_FALSE(isWithin(-3.0F, 2.0F));
  EXPECT_FALSE(isWithin(-notANumber, 5.0));
  EXPECT_FALSE(isWithin(std::nanf(""), 5.0F));
}

TEST(Receipts, TellEveryFlippedBitAndSwappedComponents) {
  const Vec3 force{0.3, -1.7, 2.9};
  const std::uint16_t receipt = forceReceipt(PairReceipt::stampOf(4), 42, force);
  for (int bit = 0; bit < 3 * 64; ++bit) {
    Vec3 changed = force;
    changed[bit / 64] = bitCast<double>(bitsOf(force[bit / 64]) ^ (1ULL << bit % 64));
    EXPECT_NE(forceReceipt(PairReceipt::stampOf(4), 42, changed), receipt) << bit;
  }
  EXPECT_NE(forceReceipt(PairReceipt::stampOf(4), 42, {-1.7, 0.3, 2.9}), receipt);
  EXPECT_NE(forceReceipt(PairReceipt::stampOf(4), 42, {-0.3, 1.7, 2.9}), receipt);
  EXPECT_NE(forceReceipt(PairReceipt::stampOf(4), 43, force), receipt);
  EXPECT_NE(forceReceipt(PairReceipt::stampOf(5), 42, force), receipt);
}

TEST(Numbers, LogarithmIsGoodToAFewLastPlaces) {
  double worst = 0;
  const auto measure = [&](double x) {
    worst = std::max(worst, errorOf(logarithm(x), std::log(static_cast<long double>(x))));
  };
  for (double x = 1e-300; x < 1e300; x *= 1.03) measure(x);
  for (double gap = 1e-15; gap < 0.9; gap *= 1.001) {
    measure(1 - gap);
    measure(1 + gap);
  }
  EXPECT_LT(worst, 3);
  EXPECT_EQ(logarithm(1), 0);
}

TEST(Numbers, ExponentialIsGoodToAFewLastPlaces) {
  for (double x = -700; x < 700; x += 0.0173)
    ASSERT_LT(errorOf(exponential(x), std::exp(static_cast<long double>(x))), 2 + 1.4 * std::abs(x))
        << x;
  EXPECT_EQ(exponential(0), 1);
  EXPECT_EQ(exponential(-1e300), 0);
  EXPECT_EQ(exponential(1e300), HUGE_VAL);
  EXPECT_TRUE(std::isnan(exponential(NAN)));
}

TEST(Numbers, QuickExponentialIsGoodToAFewLastPlaces) {
  for (double x = -700; x < 700; x += 0.0173) {
    ASSERT_LT(errorOf(quickExponential(x), std::exp(static_cast<long double>(x))), 4) << x;
    const auto small = static_cast<float>(x / 9);
    ASSERT_NEAR(quickExponential(small) / std::exp(double{small}), 1, 4 * 0x1p-23) << small;
  }
  EXPECT_EQ(quickExponential(0.0), 1);
  EXPECT_EQ(quickExponential(-1e300), quickExponential(-700.0));
}

TEST(Numbers, SineAndCosineAreGoodToAFewLastPlaces) {
  for (double size = 1e-9; size < 1e12; size *= 1.0007) {
    for (const double x : {size, -size}) {
      ASSERT_LT(errorOf(sine(x), std::sin(static_cast<long double>(x))), 3) << x;
      ASSERT_LT(errorOf(cosine(x), std::cos(static_cast<long double>(x))), 3) << x;
    }
  }
  EXPECT_EQ(sine(0), 0);
  EXPECT_EQ(cosine(0), 1);
  EXPECT_TRUE(std::isnan(sine(HUGE_VAL)));
}

TEST(Numbers, SplitIsExact) {
  EXPECT_EQ(split(41.75).whole, 41);
  EXPECT_EQ(split(41.75).fraction, 0.75);
  EXPECT_EQ(split(3.0F).whole, 3);
  EXPECT_EQ(split(3.0F).fraction, 0);
  EXPECT_EQ(split(1 - 0x1p-53).whole, 0);
  EXPECT_EQ(split(1 - 0x1p-53).fraction, 1 - 0x1p-53);
}

template <class Real>
class ExactSum : public testing::Test {
 protected:
  static constexpr double range = 2048;
  static constexpr double step = range * (isDouble<Real> ? 0x1p-51 : 0x1p-31);

  Real draw() { return std::uniform_real_distribution<Real>(-8, 8)(random); }

  const FixedPoint<Real> grid{range};
  std::mt19937 random{1};
};

using Reals = testing::Types<double, float>;
TYPED_TEST_SUITE(ExactSum, Reals, );

TYPED_TEST(ExactSum, IsTheSumOfTheRoundedTermsInAnyOrder) {
  std::vector<TypeParam> terms(1000);
  double expected = 0;  // exact, since every part is a whole number of steps
  for (TypeParam& term : terms) {
    term = this->draw();
    expected += std::rint(term / this->step) * this->step;
  }
  for (int round = 0; round < 5; ++round) {
    WordOf<TypeParam> sum = 0;
    for (const TypeParam term : terms) sum += this->grid.term(term);
    EXPECT_EQ(this->grid.value(sum), expected);
    std::ranges::shuffle(terms, this->random);
  }
}

TYPED_TEST(ExactSum, OppositeTermsCancelEvenOnTies) {
  const auto& grid = this->grid;
  for (int round = 0; round < 1000; ++round) {
    const TypeParam a = this->draw();
    const TypeParam b = this->draw();
    EXPECT_EQ(grid.product(a, b) + grid.product(a, -b), 0U);
    EXPECT_NEAR(grid.value(grid.product(a, b)), double{a} * b, 4 * this->step);
  }
  const auto step = static_cast<TypeParam>(this->step);
  for (const auto& [steps, even] : {std::pair<TypeParam, unsigned>{0.5, 0}, {1.5, 2}, {2.5, 2}}) {
    EXPECT_EQ(grid.product(step, steps), even);
    EXPECT_EQ(grid.product(step, -steps) + even, 0U);
  }
}

TYPED_TEST(ExactSum, APartialSumMayLeaveTheRangeAndComeBack) {
  const auto& grid = this->grid;
  WordOf<TypeParam> sum = grid.term(TypeParam(0.375));
  for (int k = 0; k < 7; ++k) sum += grid.term(grid.termLimit());
  EXPECT_FALSE(grid.holds(sum));
  for (int k = 0; k < 10'000; ++k) sum += grid.term(grid.termLimit());
  for (int k = 0; k < 10'007; ++k) sum += grid.term(-grid.termLimit());
  EXPECT_TRUE(grid.holds(sum));
  EXPECT_EQ(grid.value(sum), 0.375);
}

TYPED_TEST(ExactSum, Ranges) {
  const auto& grid = this->grid;
  const TypeParam limit = grid.termLimit();
  EXPECT_EQ(limit, isDouble<TypeParam> ? 2048 : 256);
  for (const TypeParam term : {limit, -limit}) {
    EXPECT_EQ(grid.value(grid.term(term)), term);
    const WordOf<TypeParam> edge = grid.term(term) * (isDouble<TypeParam> ? 4 : 6);
    EXPECT_TRUE(grid.holds(edge));
    EXPECT_FALSE(grid.holds(term > 0 ? edge + 1 : edge - 1));
  }
}

TEST(WideSum, KeepsSmallTermsBesideLargeOnesInAnyOrder) {
  std::array terms{-0x1p34, -0.375, 0x1p-52, 0.5, 0x1p34};
  do {
    WideSum sum;
    for (const double term : terms) sum += WideSum(term);
    EXPECT_EQ(sum.value(), 0.125 + 0x1p-52);
  } while (std::ranges::next_permutation(terms).found);
}

TEST(WideSum, HoldsTheLargestTermFrom2To40Atoms) {
  for (const double term : {WideSum::termLimit, -WideSum::termLimit, -3.5}) {
    WideSum sum(term);
    for (int doubling = 0; doubling < 40; ++doubling) sum += WideSum(sum);
    EXPECT_EQ(sum.value(), term * 0x1p40);
  }
}

TEST(WideSum, TermsOutOfRangeCountAsZero) {
  for (const double term : {0x1.1p34, -1e300, std::nan("")}) EXPECT_EQ(WideSum(term).value(), 0);
}

}  // namespace
}  // namespace comd
