#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "domain/cell_layout.hpp"
#include "domain/halo_plan.hpp"
#include "domain/list_schedule.hpp"
#include "domain/tiling.hpp"

namespace comd {
namespace {

TEST(ChooseGrid, MakesTheHaloSmallest) {
  EXPECT_EQ(chooseGrid(1, {70, 70, 70}, 5), (Int3{1, 1, 1}));
  EXPECT_EQ(chooseGrid(4, {70, 70, 70}, 5), (Int3{1, 2, 2}));
  EXPECT_EQ(chooseGrid(27, {70, 70, 70}, 5), (Int3{3, 3, 3}));
  EXPECT_EQ(chooseGrid(7, {70, 90, 70}, 5), (Int3{1, 7, 1}));
  EXPECT_EQ(chooseGrid(8, {800, 70, 70}, 5), (Int3{8, 1, 1}));
  EXPECT_EQ(chooseGrid(16, {300, 300, 10}, 5), (Int3{4, 4, 1}));
  EXPECT_EQ(chooseGrid(4096, {1e4, 1e4, 1e4}, 5), (Int3{16, 16, 16}));
}

TEST(ChooseGrid, UsesEveryRank) {
  for (int ranks = 1; ranks <= 200; ++ranks) {
    EXPECT_EQ(product<int>(chooseGrid(ranks, {3.6, 50, 70}, 5)), ranks);
  }
}

TEST(Decomposition, EachPointOnOrBesideAPlaneHasOneOwner) {
  const Decomposition domains(Box(Vec3{10.1, 20.3, 7}, Precision::fp64), {3, 2, 5});
  for (int rank = 0; rank < 30; ++rank) {
    const Region region = domains.region(rank);
    for (const Vec3& corner : {region.low, region.grown(-0x1p-40).high}) {
      EXPECT_EQ(domains.owner(corner), rank);
      for (int other = 0; other < 30; ++other) {
        EXPECT_EQ(domains.region(other).contains(corner), other == rank);
      }
    }
  }
  EXPECT_EQ(domains.region(0).low, Vec3{});
  EXPECT_EQ(domains.region(29).high, domains.box().edges());
}

TEST(Decomposition, PlanesShareOutTheAtoms) {
  const Decomposition domains(Box(Vec3{10, 10, 40}, Precision::fp64), {1, 1, 4},
                              {{{}, {}, {0, 2, 6, 0}}});
  EXPECT_EQ(domains.region(0).high.z, 20);
  EXPECT_NEAR(domains.region(1).high.z, 20 + 10.0 / 3, 1e-11);
  EXPECT_NEAR(domains.region(2).high.z, 20 + 20.0 / 3, 1e-11);
}

TEST(Decomposition, OverlappingListsEveryImageButNoneThatOnlyTouches) {
  const Decomposition domains(Box(Vec3{10, 10, 10}, Precision::fp64), {2, 1, 1});
  std::vector<std::pair<int, double>> found;
  for (const auto& image : domains.overlapping({{-5, 0, 0}, {15.5, 10, 10}})) {
    found.emplace_back(image.rank, image.shift.x);
  }
  EXPECT_EQ(found, (decltype(found){{0, 0}, {0, 10}, {1, -10}, {1, 0}, {1, 10}}));
}

constexpr double reach = 5.5;

/// Where the images of an atom go: the rank, and the position there.
using Ghosts = std::multiset<std::tuple<int, double, double, double>>;

Ghosts ghostsByTryingAll(const Decomposition& domains, const Vec3& atom) {
  Ghosts ghosts;
  const CellBlock images = CellBlock{{}, {1, 1, 1}}.grown(3);
  for (int rank = 0; rank < product<int>(domains.grid()); ++rank) {
    const Region region = domains.region(rank);
    for (std::uint32_t k = 0; k < images.count(); ++k) {
      Vec3 p = atom;
      for (int axis = 0; axis < 3; ++axis)
        p[axis] += images.cell(k)[axis] * domains.box().edges()[axis];
      if (region.grown(reach).contains(p) && !region.contains(p))
        ghosts.emplace(rank, p.x, p.y, p.z);
    }
  }
  return ghosts;
}

Ghosts ghostsByLinks(const Decomposition& domains, const Vec3& atom) {
  const int rank = domains.owner(atom);
  const CellGrid grid(domains.region(rank), reach);
  Ghosts ghosts;
  for (const HaloLink& link : planHaloLinks(domains, rank, grid, reach)) {
    if (!link.cells.holds(grid.cellOf(atom)) || !link.region.contains(atom)) continue;
    const Vec3 p = atom + link.shift;
    ghosts.emplace(link.peer, p.x, p.y, p.z);
  }
  return ghosts;
}

TEST(HaloLinks, TakeAnAtomOnceToEveryImageWithinReach) {
  std::mt19937 random(1);
  for (const Vec3& size : {Vec3{2.1, 3.6, 4.9}, Vec3{11, 22, 5.5}, Vec3{40.3, 17.1, 29.9}}) {
    for (const Int3& grid : {Int3{1, 1, 1}, Int3{2, 2, 2}, Int3{7, 1, 1}, Int3{1, 4, 3}}) {
      const Decomposition domains(Box(size, Precision::fp64), grid);
      for (int round = 0; round < 40; ++round) {
        Vec3 atom = domains.region(round % product<int>(grid)).low;  // on the faces, or anywhere
        for (int axis = 0; axis < 3 && round >= 12; ++axis)
          atom[axis] = 0x1p-32 * random() * size[axis];
        atom = domains.box().snap(atom);
        ASSERT_EQ(ghostsByLinks(domains, atom), ghostsByTryingAll(domains, atom));
      }
    }
  }
}

TEST(HaloLinks, ARankAmong4096HasOnlyIts26Neighbours) {
  const Decomposition domains(Box(Vec3{1e4, 1e4, 1e4}, Precision::fp64), {16, 16, 16});
  const CellGrid grid(domains.region(0), reach);
  const std::vector<HaloLink> links = planHaloLinks(domains, 0, grid, reach);
  ASSERT_EQ(links.size(), 26U);
  EXPECT_TRUE(std::ranges::is_sorted(links, {}, &HaloLink::peer));
  EXPECT_EQ(links.back().peer, 4095);
  EXPECT_EQ(links.back().shift, domains.box().edges());
}

TEST(HaloLinks, OwnImagesComeLast) {
  const Decomposition domains(Box(Vec3{30, 30, 30}, Precision::fp64), {1, 1, 2});
  std::vector<int> peers;
  for (const HaloLink& link : planHaloLinks(domains, 0, {domains.region(0), reach, 100}, reach)) {
    peers.push_back(link.peer);
  }
  std::vector<int> expected(18, 1);
  expected.resize(26, 0);
  EXPECT_EQ(peers, expected);
}

TEST(CellGrid, OwnAtomsAndGhostsNeverShareACell) {
  const CellGrid grid({{10, 0, 0}, {21, 1, 30}}, reach);
  EXPECT_EQ(grid.owned.size, (Int3{4, 1, 10}));
  EXPECT_EQ(grid.cellOf({10, 0, 0}), (Int3{2, 2, 2}));
  EXPECT_EQ(grid.cellOf(grid.region.grown(0x1p-40).low), (Int3{1, 1, 1}));
  EXPECT_EQ(grid.cellOf(grid.region.grown(-0x1p-40).high), (Int3{5, 2, 11}));
  EXPECT_EQ(grid.cellOf({21, 1, 30}), (Int3{6, 3, 12}));
  EXPECT_EQ(grid.cellOf({10 - reach, 1 + reach, 30 + reach}), (Int3{0, 4, 13}));
}

TEST(CellLayout, FullSlicesStayApartAndTheVacuumIsJoined) {
  std::vector<std::uint32_t> counts(3000, 1);  // a vapour, and in it a particle 30 slices wide
  for (int axis = 0; axis < 3; ++axis) std::fill_n(&counts[1000 * axis + 500], 30, 1500);
  const std::vector<int> layers = joinSlices({1000, 1000, 1000}, counts, 0x1p18);
  EXPECT_LE(std::pow(layers.back() + 5, 3), 0x1p18);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_EQ(layers[1000 * axis], 0);
    EXPECT_EQ(layers[1000 * axis + 529] - layers[1000 * axis + 500], 29);
  }
}

TilingRequest requestFor(const Int3& cells, int sites, int workers) {
  return {.cells = cells,
          .atomsPerCell = 1.8,
          .budget = {.sites = sites, .workers = workers, .haloCost = 0.1, .tileCost = 10},
          .remote = {true, false, false},
          .wantInterior = true};
}

TEST(Tiling, CoversEveryCellOnceWithinTheBudget) {
  for (const Int3& cells : {Int3{1, 1, 1}, Int3{5, 7, 3}, Int3{26, 31, 29}, Int3{300, 2, 1}}) {
    for (const auto& [sites, workers] : {std::pair{300, 264}, {2500, 132}, {60'000, 3}}) {
      const Tiling tiling = chooseTiling(requestFor(cells, sites, workers));
      const CellBlock owned{{2, 2, 2}, cells};
      std::vector<int> visits(owned.count());
      for (const CellBlock& tile : tiling.tiles) {
        EXPECT_LE(1.8 * tile.grown(CellGrid::layers).count(), sites);
        for (std::uint32_t k = 0; k < tile.count(); ++k) {
          ASSERT_TRUE(owned.holds(tile.cell(k)));
          ASSERT_TRUE((CellBlock{tile.first, tiling.largest}.holds(tile.cell(k))));
          visits[owned.index(tile.cell(k))] += 1;
        }
      }
      EXPECT_EQ(visits, std::vector(owned.count(), 1));
    }
  }
}

TEST(Tiling, WithHalfHalosOneOfTwoNeighbouringCellsLoadsTheOther) {
  for (const Int3& cells : {Int3{1, 1, 1}, Int3{5, 7, 3}, Int3{26, 13, 17}, Int3{90, 2, 1}}) {
    for (const int sites : {400, 2500}) {
      TilingRequest request = requestFor(cells, sites, 132);
      request.budget.halfHalo = true;
      const Tiling tiling = chooseTiling(request);
      const TileView view{.tiles = tiling.tiles.data(), .halfHalo = true};
      const CellBlock owned{{2, 2, 2}, cells};
      std::vector<int> tileOf(owned.count(), -1);
      for (int tile = 0; tile < std::ssize(tiling.tiles); ++tile) {
        for (std::uint32_t k = 0; k < tiling.tiles[tile].count(); ++k)
          ASSERT_EQ(std::exchange(tileOf.at(owned.index(tiling.tiles[tile].cell(k))), tile), -1);
      }
      ASSERT_EQ(std::ranges::count(tileOf, -1), 0);

      const auto scratchpads = [&](int tile, const Int3& cell) {
        const CellBlock block = view.loadedCells(tile);
        const int leftOut = view.cellsLeftOut(tile, {block.first.x, cell.y, cell.z}, block.size.x);
        return !owned.holds(cell) || cell.x >= block.first.x + leftOut;
      };
      for (int tile = 0; tile < std::ssize(tiling.tiles); ++tile) {
        const CellBlock block = view.loadedCells(tile);
        int loaded = 0;
        for (std::uint32_t k = 0; k < block.count(); ++k)
          loaded += scratchpads(tile, block.cell(k));
        EXPECT_TRUE(1.8 * loaded <= sites || tiling.tiles[tile].size.x == 1);
      }
      for (std::uint32_t k = 0; k < owned.count(); ++k) {
        const CellBlock around = CellBlock{owned.cell(k), {1, 1, 1}}.grown(CellGrid::layers);
        for (std::uint32_t n = 0; n < around.count(); ++n) {
          if (!owned.holds(around.cell(n))) continue;
          const int other = tileOf[owned.index(around.cell(n))];
          ASSERT_EQ(scratchpads(tileOf[k], around.cell(n)) + scratchpads(other, owned.cell(k)),
                    other == tileOf[k] ? 2 : 1);
        }
      }
    }
  }
}

TEST(Tiling, TilesThatNeedNoMessagesComeFirst) {
  const Tiling tiling = chooseTiling(requestFor({30, 10, 10}, 60'000, 1));
  EXPECT_GT(tiling.interiorCount, 0);
  for (int k = 0; k < std::ssize(tiling.tiles); ++k) {
    const CellBlock loaded = tiling.tiles[k].grown(CellGrid::layers);
    const bool needsNone = loaded.first.x >= 2 && loaded.first.x + loaded.size.x <= 32;
    EXPECT_EQ(k < tiling.interiorCount, needsNone);
  }
}

TEST(Tiling, FallsBackOnSingleCells) {
  EXPECT_EQ(chooseTiling(requestFor({4, 5, 6}, 100, 1)).tiles.size(), 120U);
}

TEST(Tiling, RowOffsetsPass2To32) {
  const RowStart sum = RowStart{0xffffffff, 0xc0000000} + RowStart{2, 0xc0000000};
  EXPECT_EQ(sum.loaded, 0x100000001U);
  EXPECT_EQ(sum.own, 0x180000000U);
}

TEST(ListSchedule, ListsLastUntilAnAtomHasMovedHalfASkin) {
  ListSchedule schedule(0.5);
  schedule.observe(0.25);
  EXPECT_FALSE(schedule.expired());
  schedule.observe(0.2501);
  EXPECT_TRUE(schedule.expired());
  schedule.restart();
  EXPECT_FALSE(schedule.expired());
  EXPECT_GT(ListSchedule::reach(5, 0.5), 5.5 + 4 * coarseStep);
}

TEST(ListSchedule, ForeseesSteadyMotionButNotAJump) {
  ListSchedule schedule(0.5);
  for (int round = 0; round < 2; ++round) {
    for (const double farthest : {0.06, 0.12, 0.18, 0.24}) {
      EXPECT_FALSE(schedule.expectsExpiry());
      schedule.observe(farthest);
    }
    EXPECT_TRUE(schedule.expectsExpiry());
    schedule.restart();
  }
  schedule.observe(0.3);
  EXPECT_TRUE(schedule.expired());
  schedule.restart();
  EXPECT_TRUE(schedule.expectsExpiry());  // it remembers the speed
}

TEST(ListSchedule, WithoutASkinEveryStepRebuilds) { EXPECT_TRUE(ListSchedule(0).expectsExpiry()); }

}  // namespace
}  // namespace comd
