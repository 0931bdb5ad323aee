// The library as a client sees it. All ranks run every test together.
#include <gtest/gtest.h>
#if COMD_HAS_MPI
#include <mpi.h>
#endif

#include <filesystem>

#include "api/simulation.hpp"
#include "support/errors.hpp"

namespace {
int groupsAlive = 0;
}

#if COMD_HAS_MPI
// The linker takes these in place of the library's, as MPI's profiling interface allows.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int MPI_Comm_split(MPI_Comm whole, int group, int key, MPI_Comm* part) {
  groupsAlive += 1;
  return PMPI_Comm_split(whole, group, key, part);
}
int MPI_Comm_split_type(MPI_Comm whole, int type, int key, MPI_Info info, MPI_Comm* part) {
  groupsAlive += 1;
  return PMPI_Comm_split_type(whole, type, key, info, part);
}
int MPI_Comm_free(MPI_Comm* group) {
  groupsAlive -= 1;
  return PMPI_Comm_free(group);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#endif

namespace comd {
namespace {

// Two of the released checksums.
const Config melt{
    .eam = true, .cells = {6, 5, 4}, .temperature = 3000, .timeStep = 2, .backend = "openmp"};
constexpr std::uint64_t meltAt300 = 0xfe19aadc0634fda4;
const Config lennardJones{.cells = {5, 6, 4}, .temperature = 2000};
constexpr std::uint64_t lennardJonesAt300 = 0xfb863826d929fd1d;

TEST(Library, SimulationsSideBySideGiveTheProgramsBits) {
  Config everywhere = lennardJones;  // on a GPU, where there is one
  everywhere.grid = Int3{Communicator::world().size(), 1, 1};
  Simulation first(melt), second(everywhere);
  for (const int steps : {0, 1, 36, 0, 163}) {
    first.run(steps);
    second.run(steps);
  }
  const Outcome outcome = first.run(100);
  EXPECT_EQ(outcome.last->checksum, meltAt300);
  EXPECT_EQ(outcome.steps(), 300);
  EXPECT_STREQ(outcome.verdict.word(), "PASS");
  EXPECT_EQ(second.run(100).last->checksum, lennardJonesAt300);
}

TEST(Library, EachRankMayHaveASimulationOfItsOwn) {
  const Communicator world = Communicator::world();
  const bool odd = world.rank() % 2 == 1;
  Simulation simulation(odd ? lennardJones : melt, world.split(world.rank()));
  EXPECT_EQ(simulation.run(300).last->checksum, odd ? lennardJonesAt300 : meltAt300);
}

TEST(Library, AnObserverSeesTheRowsAndMayStopTheRun) {
  struct Stopper : Observer {
    std::vector<std::int64_t> steps;
    void row(const Row& row, double /*seconds*/) override { steps.push_back(row.step); }
    bool beforeStep(std::int64_t step) override { return step == 23; }
  } stopper;
  Simulation simulation(melt);
  EXPECT_STREQ(simulation.run(300, stopper).verdict.word(), "WARN");
  EXPECT_EQ(stopper.steps, (std::vector<std::int64_t>{0, 10, 20, 25}));
  EXPECT_EQ(simulation.run(275).last->checksum, meltAt300);
}

TEST(Library, ARefusalOrAFailureLeavesTheProcessUsable) {
  EXPECT_THROW(Simulation({.eam = true, .potName = "missing.eam"}), InputError);
  EXPECT_THROW(Simulation({.thermostat = "unknown"}), InputError);
  Config explosive = melt;
  explosive.timeStep = 200;
  Simulation failed(explosive);
  const std::vector<std::string> reasons = failed.run(100).verdict.reasons();
  EXPECT_TRUE(failed.run(100).verdict.failed());
  EXPECT_EQ(failed.run(100).verdict.reasons(), reasons);
  EXPECT_EQ(Simulation(melt).run(300).last->checksum, meltAt300);
}

TEST(Library, ASimulationFreesItsGroupsAndFiles) {
  const auto openFiles = [] {
    return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd"));
  };
  const auto runOne = [] {
    Simulation({.cells = {2, 2, 2}, .thermo = "/dev/null", .backend = "openmp"}).run(1);
    Simulation({.cells = {2, 2, 2}, .dump = "/dev/null", .backend = "openmp"}).run(1);
  };
  runOne();
  const auto before = std::pair(groupsAlive, openFiles());
  for (int round = 0; round < 5; ++round) runOne();
  EXPECT_EQ(std::pair(groupsAlive, openFiles()), before);
}

}  // namespace
}  // namespace comd
