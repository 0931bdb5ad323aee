#include "setup/memory_plan.hpp"

#include "engine/potentials.hpp"
#include "reader_testing.hpp"

namespace comd {
namespace {

System copper(const Int3& cells, double constant = 3.615) {
  const Crystal crystal(Lattice::fcc, constant, cells);
  System system;
  system.potential = funcflCopper();
  system.atomCount = static_cast<double>(crystal.siteCount());
  system.skin = 0.5;
  system.enclose({crystal.size(), {}}, 0, allAxes);
  return system;
}

void requireToFit(const System& system, const Int3& grid) {
  requireWithinLimits(system, MemoryPlan(system, grid, {2}));
}

TEST(MemoryPlan, AHundredBillionAtomsOn4096Ranks) {
  const System system = copper({2928, 2928, 2928});
  const MemoryPlan plan(system, {16, 16, 16}, {2});
  EXPECT_EQ(plan.atoms, 4.0 * 183 * 183 * 183);
  const double shell = std::pow(183 + 2 * 5.451 / 3.615, 3) - std::pow(183, 3);  // unit cells
  EXPECT_NEAR(plan.ghosts, 4 * shell, 1);
  EXPECT_GT(plan.backendBytes, 0x1p32);
  EXPECT_LT(plan.backendBytes, 350 * plan.atoms);
  EXPECT_EQ(plan.hostBytes, 0);
  EXPECT_NO_THROW(requireWithinLimits(system, plan));
}

TEST(MemoryPlan, LimitsThatNoMemoryWouldLift) {
  const auto refused = [](const System& system, const Int3& grid, const char* phrase) {
    return throwsPhrase([&] { requireToFit(system, grid); }, phrase);
  };
  EXPECT_TRUE(refused(copper({1100, 1100, 1100}), {1, 1, 1}, "the limit is 2^31"));
  EXPECT_NO_THROW(requireToFit(copper({1100, 1100, 1100}), {1, 1, 3}));
  EXPECT_TRUE(refused(copper({6600, 6600, 6600}), {32, 32, 32}, "the limit is 2^40"));
  EXPECT_NO_THROW(requireToFit(copper({6500, 6500, 6500}), {32, 32, 32}));
  EXPECT_TRUE(refused(copper({9, 9, 9}, 1.1), {1, 1, 1}, "too dense"));
  EXPECT_NO_THROW(requireToFit(copper({9, 9, 9}, 1.3), {1, 1, 1}));
  EXPECT_TRUE(throwsPhrase([] { copper({3'000'000, 1, 1}); }, "Angstroms long"));
}

TEST(MemoryPlan, BytesInWords) {
  EXPECT_EQ(bytesInWords(1500), "1.5 kB");
  EXPECT_EQ(bytesInWords(999'600), "1 MB");
  EXPECT_EQ(bytesInWords(0x1p33), "8.59 GB");
  EXPECT_EQ(bytesInWords(2.5e15), "2.5 PB");
}

}  // namespace
}  // namespace comd
