// A simulation that is changed between two steps, on a GPU where there is one. All ranks run every
// test together.
#include <gtest/gtest.h>

#include "api/simulation.hpp"
#include "support/errors.hpp"

namespace comd {
namespace {

const Config copper{.eam = true, .cells = {5, 4, 4}, .temperature = 2000, .timeStep = 2};
const Caller everyRankWorks{.sharesGpus = true};

/// The same atoms and settings, in a new simulation on the CPU.
Outcome restarted(Simulation& simulation, Config config, std::int64_t steps) {
  config.backend = "openmp";
  const Inputs saved{.checkpoint = std::make_shared<const SavedState>(simulation.state())};
  return Simulation(config, Communicator::world(), {}, {}, saved).run(steps);
}

Structure oneAtomAt(const Vec3& position) {
  Structure structure{.atomCount = 1, .isCallers = true, .idLimit = 1};
  structure.types.push_back({.element = "Cu", .hasAtoms = true});
  if (Communicator::world().isRoot()) structure.atoms.push_back({.line = 1, .position = position});
  return structure;
}

TEST(LiveSimulation, AChangeHasTheBitsOfARestart) {
  Simulation live(copper, Communicator::world(), {}, everyRankWorks);
  live.run(13);
  for (const Config& change :
       std::vector<Config>{{.thermostat = "langevin", .targetTemperature = 900},
                           {.timeStep = 1, .thermostat = "csvr", .pressure = 1.0},
                           {.strainRate = Triangle{{}, {2, 0, 0}}, .msd = true},
                           {.maxMove = 0.01, .stopDrift = true, .skin = 0.05},
                           {.minimize = true, .pressure = 0.0},
                           {.thermostat = "langevin", .targetTemperature = 300}}) {
    const Outcome expected = restarted(live, change, 37);
    live.change(change);
    const Outcome outcome = live.run(37);
    ASSERT_FALSE(outcome.verdict.failed()) << outcome.verdict.reasons()[0];
    EXPECT_EQ(outcome.last->checksum, expected.last->checksum);
  }
}

TEST(LiveSimulation, WhatAFlagWouldRefuseIsRefused) {
  Simulation live(copper, Communicator::world(), {}, everyRankWorks);
  for (const Config& bad : std::vector<Config>{{.timeStep = -1},
                                               {.printRate = 0},
                                               {.backend = "none"},
                                               {.temperature = -5},
                                               {.thermostat = "langevin", .damping = NAN},
                                               {.cells = {4, 0, 4}}}) {
    EXPECT_THROW(Simulation(copper.then(bad)), InputError);
    EXPECT_THROW(live.change(bad), InputError);
  }
}

TEST(LiveSimulation, ANewThermostatKeepsTheLists) {
  Simulation live(copper, Communicator::world(), {}, everyRankWorks);
  const std::uint64_t builds = live.run(5).activity.listBuilds;
  live.change({.thermostat = "langevin", .targetTemperature = 900});
  EXPECT_EQ(live.run(0).activity.listBuilds, builds);
}

TEST(LiveSimulation, AtomsComeAndGo) {
  Simulation live(copper, Communicator::world(), {}, everyRankWorks);
  const std::uint64_t whole = live.run(0).last->checksum;
  EXPECT_THROW(live.addAtoms(oneAtomAt({0.9, 0.9, 0.9 + 4 * 3.615})), AtomsOverlap);
  EXPECT_THROW(live.removeAtoms({5, 320}), InputError);
  EXPECT_EQ(live.addAtoms(oneAtomAt({2.7, 0.9, 0.9})), 320U);
  EXPECT_EQ(live.now().atoms, 321U);
  live.removeAtoms({320});
  EXPECT_EQ(live.now().checksum, whole);

  live.run(20);
  live.removeAtoms({0, 319, 100});
  live.setCell({{{18.5, 0, 0}, {1, 14.4, 0}, {0, 0, 14.3}}});
  const Outcome expected = restarted(live, {}, 40);
  EXPECT_EQ(expected.last->atoms, 317U);
  EXPECT_EQ(live.run(40).last->checksum, expected.last->checksum);
}

TEST(LiveSimulation, AnEditThatGoesAstrayFailsItsCheck) {
  Instruments instruments;
  instruments.changeSetup = [](RunSetup& setup) {
    for (std::uint64_t& id : setup.initial.removed) id += 1;
  };
  Simulation live(copper, Communicator::world(), instruments, everyRankWorks);
  live.run(3);
  live.removeAtoms({7});
  const Verdict verdict = live.run(1).verdict;
  ASSERT_TRUE(verdict.failed());
  EXPECT_EQ(
      verdict.reasons()[0],
      "step 3: the atoms are not those of the stage before, with the changes that were asked for");
  EXPECT_THROW(live.change({}), CheckFailure);
}

TEST(LiveSimulation, EveryShortCallIsAudited) {
  Instruments instruments;
  instruments.changeSetup = [](RunSetup& setup) {
    if (setup.initial.step == 10) setup.settings.timeStep *= 1.001;
  };
  Simulation live(copper, Communicator::world(), instruments, everyRankWorks);
  for (std::int64_t step = 1; step <= 10; ++step) {
    ASSERT_FALSE(live.run(1).verdict.failed());
    live.change({.printRate = step});
  }
  const Verdict verdict = live.run(1).verdict;
  ASSERT_TRUE(verdict.failed());
  EXPECT_TRUE(verdict.reasons()[0].starts_with("step 11: the position of atom"))
      << verdict.reasons()[0];
}

}  // namespace
}  // namespace comd
