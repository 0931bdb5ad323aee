// Every back end, on any number of ranks, gives the bits of a plain run with an all-pairs search.
#include <fmt/core.h>

#include "backend/cell_grid.hpp"
#include "domain/list_schedule.hpp"
#include "engine_fixture.hpp"
#include "potentials.hpp"

namespace comd {
namespace {

constexpr double liquidDensity = 0.055;  // atoms/Å³; about the most that scatter() fits quickly

std::size_t liquidCount(const Vec3& size) {
  return static_cast<std::size_t>(liquidDensity * product<double>(size));
}

Scene liquid(Potential potential, const Vec3& size, Precision precision = Precision::fp64) {
  Scene scene(std::move(potential), size, precision);
  scene.scatter(liquidCount(size));
  return scene;
}

constexpr std::array precisions{Precision::fp64, Precision::mixed};

TEST_P(Engine, PairPotentials) {
  for (const auto& [key, potential] : pairPotentials()) {
    for (const Precision precision : precisions) {
      SCOPED_TRACE(fmt::format("{}, {}", key, nameOf(precision)));
      expectPlainBits(liquid(potential, {17.3, 13.1, 14.9}, precision));
    }
  }
}

TEST_P(Engine, EamTables) {
  for (const Convention convention : {Convention::comd, Convention::lammps}) {
    const std::map<std::string, Potential> potentials{
        {"funcfl", funcflCopper(convention)},
        {"setfl", setflCopper(convention)},
        {"two species", madeUpAlloy(2, convention)},
        {"three species", madeUpAlloy(3, convention)}};
    for (const auto& [name, potential] : potentials) {
      for (const Precision precision : precisions) {
        SCOPED_TRACE(fmt::format("{}, {}, {}", name, nameOf(precision), nameOf(convention)));
        expectPlainBits(liquid(potential, {15.7, 12.3, 13.9}, precision));
      }
    }
  }
}

TEST_P(Engine, OddBoxes) {
  Scene dice(lennardJonesPotential(), {1, 1, 1});
  for (int round = 0; round < 8; ++round) {
    const Vec3 size = dice.pointIn({{3, 3, 3}, {26, 26, 26}});
    SCOPED_TRACE(fmt::format("{} x {} x {}", size.x, size.y, size.z));
    Scene scene = liquid(round < 4 ? funcflCopper() : madeUpAlloy(3), size, precisions[round % 2]);
    scene.skin = dice.uniform(0.05, 1.5);
    scene.slabs = round % 3 == 0;
    expectPlainBits(scene);
  }
}

TEST_P(Engine, BoxesSmallerThanTheCutoff) {
  for (const Vec3& size : {Vec3{3.9, 4.4, 3.7}, Vec3{2.3, 15.1, 12.7}, Vec3{2.9, 2.4, 31.3}}) {
    SCOPED_TRACE(fmt::format("{} x {} x {}", size.x, size.y, size.z));
    expectPlainBits(liquid(madeUpAlloy(2), size));
    expectPlainBits(liquid(lennardJonesPotential(), size, Precision::mixed));
  }
}

/// The coordinates of every face of every rank's cells, and those just below them.
std::array<std::vector<double>, 3> cellFaces(const Scene& scene) {
  const double reach = scene.box.snap(ListSchedule::reach(scene.potential.cutoff, scene.skin));
  std::array<std::vector<double>, 3> faces;
  for (int rank = 0; rank < Communicator::world().size(); ++rank) {
    const CellGrid grid(scene.domains().region(rank), reach);
    for (int axis = 0; axis < 3; ++axis) {
      for (int cell = 0; cell < grid.owned.size[axis]; ++cell) {
        const double face = scene.box.snap(grid.region.low[axis] + cell * grid.width[axis]);
        faces[axis].insert(faces[axis].end(), {face, face - 0x1p-40});
      }
    }
  }
  return faces;
}

TEST_P(Engine, AtomsOnCellRankAndBoxFaces) {
  for (const Precision precision : precisions) {
    SCOPED_TRACE(nameOf(precision));
    Scene scene(funcflCopper(), {18, 16.7, 24}, precision);
    const auto faces = cellFaces(scene);
    scene.add({0, 0, 0});
    scene.scatter(200, [&] {
      Vec3 corner;
      for (int axis = 0; axis < 3; ++axis) {
        const auto choices = static_cast<double>(faces[axis].size());
        corner[axis] = faces[axis][static_cast<std::size_t>(scene.uniform(0, choices))];
      }
      return corner;
    });
    expectPlainBits(scene);
  }
}

TEST_P(Engine, PairsExactlyAtTheCutoff) {
  // In a simple cubic lattice of half the cutoff, 26 neighbours lie inside it and 6 on it.
  for (const auto& [convention, pairs] :
       {std::pair{Convention::comd, 32U}, {Convention::lammps, 26U}}) {
    for (const Precision precision : precisions) {
      SCOPED_TRACE(nameOf(precision));
      Scene scene(madeUpAlloy(2, convention), {15, 15, 15}, precision);
      const CellBlock sites{{}, {6, 6, 6}};
      for (std::uint32_t k = 0; k < sites.count(); ++k) {
        const Int3 site = sites.cell(k);
        scene.add({2.5 * site.x, 2.5 * site.y, 2.5 * site.z});
      }
      scene.skin = 0;
      scene.steps = 2;
      expectPlainBits(scene);
      const RunSetup setup = scene.setup();
      for (const AtomRecord& atom : start(setup)->atoms()) EXPECT_EQ(atom.result.pairs, pairs);
    }
  }
}

TEST_P(Engine, CompressedLattice) {
  const Crystal crystal(Lattice::fcc, 2.2, {4, 5, 3});
  const std::vector<std::pair<Potential, Precision>> choices{
      {funcflCopper(), Precision::fp64},
      {setflCopper(Convention::lammps), Precision::mixed},
      {lennardJonesPotential(), Precision::fp64}};
  for (const auto& [potential, precision] : choices) {
    SCOPED_TRACE(fmt::format("{}, {}", potential.name, nameOf(precision)));
    Scene scene(potential, crystal.size(), precision);
    for (std::uint32_t site = 0; site < crystal.siteCount(); ++site) {
      const Int3 cell = CellBlock{{}, crystal.cells}.cell(site / 4);
      scene.add(crystal.site(cell, static_cast<int>(site % 4)).position);
    }
    scene.timeStep = 0.5;
    scene.skin = 0.1;
    scene.steps = 4;
    expectPlainBits(scene);
  }
}

TEST_P(Engine, AFewPairsFarTooClose) {
  // They lie outside the safe zone, among many pairs that lie in it.
  for (const Potential& potential : {funcflCopper(), madeUpAlloy(5, Convention::lammps)}) {
    for (const Precision precision : precisions) {
      SCOPED_TRACE(fmt::format("{}, {}", potential.name, nameOf(precision)));
      Scene scene = liquid(potential, {23, 22, 21}, precision);
      for (const Vec3& middle : {Vec3{}, Vec3{11.5, 11, 10.5}}) {  // across the faces, and inside
        std::erase_if(scene.atoms, [&](const AtomState& atom) {
          const Vec3 centre = scene.box.edges() * 0.5;
          const Vec3 separation = scene.box.wrap(atom.position - middle + centre) - centre;
          return dot(separation, separation) < 3 * 3;
        });
        for (const double side : {-0.47, 0.47})
          scene.add(scene.box.wrap(middle + Vec3{side, side, side}));
      }
      for (std::size_t id = 0; id < scene.atoms.size(); ++id) scene.atoms[id].id = id;
      scene.stress = true;
      scene.timeStep = 0.2;
      scene.steps = 4;
      expectPlainBits(scene);
    }
  }
}

TEST_P(Engine, ADenseGrainInAThinBox) {
  // The box's mean density does not tell that an atom has over 256 neighbours.
  const Crystal grain(Lattice::fcc, 1.9, {6, 6, 6});
  Scene scene(madeUpAlloy(1), {60, 61, 62});
  for (std::uint32_t site = 0; site < grain.siteCount(); ++site) {
    const Int3 cell = CellBlock{{}, grain.cells}.cell(site / 4);
    scene.add(grain.site(cell, static_cast<int>(site % 4)).position + Vec3{20, 20, 20});
  }
  scene.timeStep = 0.2;
  scene.skin = 0;
  scene.steps = 2;
  expectPlainBits(scene);
}

TEST_P(Engine, AtomCountsAroundBlockSizes) {
  for (const int block : {32, 256, 512, 1024}) {
    for (const int count : {block - 1, block, block + 1}) {
      SCOPED_TRACE(count);
      const double edge = std::cbrt(count / liquidDensity);
      Scene scene(funcflCopper(), {edge, edge, edge});
      scene.scatter(count);
      scene.steps = 2;
      expectPlainBits(scene);
    }
  }
}

TEST_P(Engine, SingleAtom) {
  for (const double edge : {2.6, 30.0}) {  // among its own images, and alone
    SCOPED_TRACE(edge);
    for (const Potential& potential : {funcflCopper(), lennardJonesPotential()}) {
      Scene scene(potential, {edge, edge, edge});
      scene.add({edge - 0.1, 0.1, edge / 2 - 0.01});
      expectPlainBits(scene);
    }
  }
}

TEST_P(Engine, DenseClumpInALargeEmptyBox) {
  for (const double centre : {0.0, 137.0}) {  // split among the corners, and whole
    SCOPED_TRACE(centre);
    Scene scene(funcflCopper(), {410, 395, 420});
    const Vec3 middle{centre, centre, centre};
    scene.scatter(700, Region{middle, middle}.grown(11));
    scene.steps = 4;
    expectPlainBits(scene);
  }
}

TEST_P(Engine, BoxesOver4096Angstroms) {
  for (const Vec3& size : {Vec3{4096.3, 9.1, 8.3}, Vec3{9.1, 70'001.7, 8.3}, Vec3{9.1, 8.3, 1e7}}) {
    for (const Precision precision : precisions) {
      SCOPED_TRACE(fmt::format("{} x {} x {}, {}", size.x, size.y, size.z, nameOf(precision)));
      Scene scene(funcflCopper(), size, precision);
      scene.scatter(40, Region{}.grown(6));
      scene.scatter(40, Region{size * 0.5, size * 0.5}.grown(6));
      scene.steps = 4;
      expectPlainBits(scene);
    }
  }
}

TEST_P(Engine, LargeSlabInAVastVacuum) {
  if (Communicator::world().size() > 1) GTEST_SKIP() << "this is about one rank's cells";
  // Too many atoms for the all-pairs search, but at rest they have the energy of any other slab.
  const auto energyWith = [&](double vacuum) {
    const Crystal crystal(Lattice::fcc, 3.615, {24, 24, 24});
    RunSetup setup = Scene(funcflCopper(), crystal.size() + Vec3{0, 0, vacuum}).setup();
    setup.initial = {.atomCount = crystal.siteCount(), .crystal = crystal};
    return start(setup)->stepper().measure().potential;
  };
  EXPECT_NEAR(energyWith(2e5), energyWith(20), 1e-4);  // the larger box has a coarser grid
}

TEST_P(Engine, ClumpsAndVapourInAVastBox) {
  Scene scene(funcflCopper(), {3000, 2900, 3100});
  for (const Vec3& middle : {Vec3{}, Vec3{700, 2000, 900}, Vec3{715, 30, 2500}})
    scene.scatter(200, Region{middle, middle}.grown(8));
  scene.scatter(400);
  scene.steps = 16;
  EXPECT_GT(expectPlainBits(scene).listBuilds, 1U);
}

TEST_P(Engine, ManyTiles) {
  Scene scene = liquid(funcflCopper(), {41.3, 37.9, 39.1});
  scene.steps = 2;
  expectPlainBits(scene);
}

TEST_P(Engine, InteriorTilesRunWhileTheHaloTravels) {
  // Each slab is long enough to be cut into tiles that need no messages, and tiles that do.
  const int ranks = Communicator::world().size();
  Scene scene = liquid(madeUpAlloy(2), {70.0 * std::max(ranks, 2), 6.1, 5.7});
  scene.slabs = true;
  scene.steps = 4;
  for (const bool overlap : {true, false}) {
    scene.overlap = overlap;
    expectPlainBits(scene);
  }
}

TEST_P(Engine, OwnImagesThroughMpi) {
  Scene dense = liquid(madeUpAlloy(2), {14.1, 4.3, 17.7});
  Scene gas(funcflCopper(), {70, 71, 72});  // which has an interior
  gas.scatter(1000);
  gas.steps = 4;
  for (Scene* scene : {&dense, &gas}) {
    scene->selfHaloThroughMpi = true;
    expectPlainBits(*scene);
  }
}

TEST_P(Engine, AtomsMigrateAndListsAreRebuilt) {
  for (const double skin : {0.0, 0.02, 0.5}) {  // 0.02 runs out unforeseen, in the first step
    SCOPED_TRACE(skin);
    Scene scene = liquid(madeUpAlloy(3), {13.3, 14.1, 12.2});
    scene.skin = skin;
    scene.steps = 40;
    const Activity activity = expectPlainBits(scene);
    EXPECT_GT(activity.listBuilds, 5U);
    EXPECT_EQ(activity.listBuilds == 41, skin < 0.1);
    EXPECT_EQ(activity.migrations > 0, Communicator::world().size() > 1);
  }
}

Scene tilted(Potential potential, const Triangle& cell, Precision precision,
             const Axes& periodic = allAxes) {
  Scene scene(std::move(potential), cell.diagonal, precision);
  scene.box = Box(cell, precision, periodic);
  scene.scatter(liquidCount(cell.diagonal));
  scene.stress = true;
  return scene;
}

TEST_P(Engine, StressOfEachAtomInTiltedBoxes) {
  const Triangle cell{{15.7, 12.3, 13.9}, {4.1, -6.3, 7.7}};
  for (const Potential& potential :
       {lennardJonesPotential(), funcflCopper(), madeUpAlloy(3, Convention::lammps)}) {
    for (const Precision precision : precisions) {
      SCOPED_TRACE(fmt::format("{}, {}", potential.name, nameOf(precision)));
      expectPlainBits(tilted(potential, cell, precision));
    }
  }
}

TEST_P(Engine, SmallAndSteeplyTiltedBoxes) {
  for (const Triangle& cell :
       {Triangle{{3.9, 4.4, 3.7}, {2.1, 1.9, -1.8}}, Triangle{{2.6, 15.1, 12.7}, {-7.5, 1.2, 1.3}},
        Triangle{{11, 9, 10}, {31, -47, 25}}}) {
    SCOPED_TRACE(cell[0]);
    Scene scene = tilted(madeUpAlloy(2), cell, Precision::fp64);
    scene.steps = 20;
    expectPlainBits(scene);
  }
}

TEST_P(Engine, AtomsDriftOutAlongOpenAxes) {
  for (const Axes& periodic : {Axes{true, true, false}, Axes{false, true, false}, Axes{}}) {
    SCOPED_TRACE(fmt::format("{} {} {}", periodic.x, periodic.y, periodic.z));
    const double xy = periodic.x ? 3.3 : 0;
    Scene scene =
        tilted(madeUpAlloy(2), {{14, 13, 12}, {xy, 0, 0}}, precisions[periodic.x], periodic);
    scene.steps = 40;
    EXPECT_GT(expectPlainBits(scene).listBuilds, 5U);
  }
}

TEST_P(Engine, RanksFollowALoadThatDriftsAway) {
  const Communicator world = Communicator::world();
  Scene scene(funcflCopper(), {240, 12, 12});
  scene.scatter(300, Region{{}, {45, 12, 12}});  // all on the first rank
  scene.slabs = true;
  scene.skin = 0;
  scene.steps = 6;
  expectPlainBits(scene);
  const RunSetup setup = scene.setup();
  const auto dynamics = start(setup);
  for (int step = 0; step < scene.steps; ++step) dynamics->stepper().takeStep(true, false);
  const std::uint64_t owned = dynamics->atoms().size();
  EXPECT_LE(world.max(owned), 300U / world.size() + 15);
}

TEST_P(Engine, TwoAtomsAtOnePlaceAreOutOfRange) {
  for (const Potential& potential :
       {lennardJonesPotential(), funcflCopper(), madeUpAlloy(2, Convention::lammps)}) {
    for (const Precision precision : precisions) {
      SCOPED_TRACE(fmt::format("{}, {}", potential.name, nameOf(precision)));
      Scene scene = liquid(potential, {11, 12, 13}, precision);
      scene.add(scene.atoms[7].position);
      EXPECT_EQ(faultAtStart(scene), Fault::outOfRange);
    }
  }
}

TEST_P(Engine, PairForcesOutOfRangeShowEvenWhereTheyCancel) {
  // In a perfect lattice all totals are zero. F' alone makes the forces of the first too strong,
  // and the distance alone those of the second.
  for (const auto& [potential, spacing] :
       {std::pair{madeUpAlloy(1, Convention::comd, 1e6), 2.5}, {lennardJonesPotential(), 1.25}}) {
    for (const Precision precision : precisions) {
      SCOPED_TRACE(fmt::format("{}, {}", potential.name, nameOf(precision)));
      Scene scene(potential, {spacing, 15, 15}, precision);
      scene.add({1, 7, 7});
      EXPECT_EQ(faultAtStart(scene), Fault::outOfRange);
    }
  }
}

TEST_P(Engine, OnlyAForcePastTheLimitIsOutOfRange) {
  // Lennard-Jones's force over r is 32,735/cutoff at 1.284 Å, and with 256 at 1.597 Å.
  for (const auto& [precision, closest] :
       {std::pair{Precision::fp64, 1.284}, {Precision::mixed, 1.597}}) {
    for (const double margin : {-0.01, 0.01}) {
      SCOPED_TRACE(fmt::format("{}, {}", nameOf(precision), margin));
      Scene scene(lennardJonesPotential(), {closest + margin, 15, 15}, precision);
      scene.add({1, 7, 7});
      scene.steps = 1;
      if (margin < 0) {
        EXPECT_EQ(faultAtStart(scene), Fault::outOfRange);
      } else {
        expectPlainBits(scene);
      }
    }
  }
}

TEST_P(Engine, TooManyNeighboursAreReported) {
  Scene scene(funcflCopper(), {30, 30, 30});
  for (int atom = 0; atom < 2500; ++atom) scene.add(scene.pointIn({{3, 3, 3}, {5, 5, 5}}));
  EXPECT_EQ(faultAtStart(scene), Fault::crowded);
}

INSTANTIATE_TEST_SUITE_P(
    , Engine,
    testing::Values(BackendChoice{"avx512", "avx512"}, BackendChoice{"avx2", "avx2"},
                    BackendChoice{"portable", "portable"}, BackendChoice{"cuda"},
                    BackendChoice{"cudaPeer", "", 0, "peer"}, BackendChoice{"cuda4KiB", "", 4},
                    BackendChoice{"cuda48KiB", "", 48},
                    BackendChoice{"cudaHalf", "", 0, "staged", "half"},
                    BackendChoice{"cudaHalfPeer", "", 0, "peer", "half"},
                    BackendChoice{"cudaHalf48KiB", "", 48, "staged", "half"}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace comd
