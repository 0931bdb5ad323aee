// How a screen draws its teams, and whom it blames for their bad repeats.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "cli/screen/table.hpp"
#include "cli/screen/team_draw.hpp"

namespace comd {
namespace {

struct Machine {
  int hosts, ranksPerHost, teamSize, rounds;

  int ranks() const { return hosts * ranksPerHost; }
  TeamDraw draw() const {
    std::vector<int> all(ranks()), hostOf(ranks());
    std::iota(all.begin(), all.end(), 0);
    for (const int rank : all) hostOf[rank] = rank / ranksPerHost;
    return {all, hostOf, teamSize};
  }
  bool joins(const Team& team, int host, int other) const {
    const auto has = [&](int which) {
      return std::ranges::any_of(team, [&](int rank) { return rank / ranksPerHost == which; });
    };
    return has(host) && has(other);
  }

  /// `rateOf` a team is 0 if it gives wrong bits, which are the same each time.
  Findings screen(const std::function<double(const Team&)>& rateOf) const {
    const Result good{{{0, 1}, {10, 2}}, true, 1, 1}, spoilt{{{0, 1}, {10, 7}}, true, 1, 1};
    std::vector<Trial> trials(ranks());
    for (int rank = 0; rank < ranks(); ++rank) {
      trials[rank] = {.location = {rank, fmt::format("n{}", rank / ranksPerHost), "CPU", "", "", 1},
                      .finished = true,
                      .results = {good},
                      .teamResults = {good, spoilt}};
    }
    TeamDraw teams = draw();
    for (int round = 0; round < rounds; ++round) {
      for (const Team& team : teams.next()) {
        const double rate = rateOf(team);
        for (const int rank : team)
          trials[rank].teamRepeats.push_back({round, team, rate == 0, rate == 0 ? 100 : rate});
      }
    }
    return {trials, {.teamSize = teamSize}};
  }
};

/// Such as "wrong 3; slow n0 and n2".
std::string named(const Findings& findings) {
  std::vector<std::string> names;
  for (const Finding& rank : findings.ranks) {
    if (rank.status != Health::ok)
      names.push_back(fmt::format("{} {}", wordFor(rank.status), rank.trial.location.rank));
  }
  for (const BadLink& link : findings.links)
    names.push_back(fmt::format("{} {}", wordFor(link.status), link.name()));
  return fmt::format("{}", fmt::join(names, "; "));
}

bool holds(const Team& team, int rank) { return std::ranges::count(team, rank) > 0; }

const std::vector<Machine> machines{{4, 1, 2, 30}, {5, 1, 2, 40},  {4, 2, 2, 30}, {5, 1, 3, 60},
                                    {6, 2, 4, 60}, {16, 4, 2, 80}, {40, 4, 8, 60}};

TEST(ScreenTeams, TeamsSpanHostsAndARemainderTakesTurns) {
  for (const Machine& machine :
       {Machine{5, 1, 2, 20}, {3, 4, 2, 20}, {7, 3, 4, 21}, {2, 4, 3, 8}}) {
    TeamDraw draw = machine.draw();
    std::vector<int> played(machine.ranks());
    for (int round = 0; round < machine.rounds; ++round) {
      std::set<int> ranks;
      for (const Team& team : draw.next()) {
        std::set<int> hosts;
        for (const int rank : team) hosts.insert(rank / machine.ranksPerHost);
        EXPECT_EQ(hosts.size(), std::min(machine.hosts, machine.teamSize));
        ranks.insert(team.begin(), team.end());
      }
      EXPECT_EQ(ranks.size(), machine.ranks() / machine.teamSize * machine.teamSize);
      for (const int rank : ranks) played[rank] += 1;
    }
    EXPECT_EQ(std::ranges::min(played), std::ranges::max(played));
  }
}

TEST(ScreenTeams, InASmallFleetEveryRankSoonMeetsAllOthers) {
  const Findings findings = Machine{6, 1, 2, 8}.screen([](const Team&) { return 100; });
  EXPECT_EQ(findings.ranks[2].partners, (std::vector{0, 1, 3, 4, 5}));
  EXPECT_EQ(findings.coverage,
            "8 round(s) in teams of 2, which joined 15 of the 15 pair(s) of hosts");
}

TEST(ScreenTeams, ABadRankIsNamedAndItsPartnersAreNot) {
  for (const Machine& machine : machines) {
    SCOPED_TRACE(fmt::format("{} hosts, teams of {}", machine.hosts, machine.teamSize));
    EXPECT_EQ(named(machine.screen([](const Team& team) { return holds(team, 2) ? 0 : 100; })),
              "wrong 2");
    const Findings slow =
        machine.screen([](const Team& team) { return holds(team, 2) ? 70 : 100; });
    EXPECT_EQ(named(slow), "slow 2");
    EXPECT_EQ(slow.ranks[1].trial.rate, 100);
    EXPECT_EQ(slow.ranks[2].trial.rate, 70);
  }
}

TEST(ScreenTeams, TwoHostsThatAreBadOnlyTogetherAreALink) {
  for (const Machine& machine : machines) {
    for (const double rate : {0, 70}) {
      const Findings findings =
          machine.screen([&](const Team& team) { return machine.joins(team, 1, 3) ? rate : 100; });
      EXPECT_EQ(named(findings), rate == 0 ? "wrong n1 and n3" : "slow n1 and n3") << machine.hosts;
      EXPECT_EQ(tableOf(findings).find("may also lie"), std::string::npos);
      EXPECT_STREQ(findings.verdict.word(), rate == 0 ? "FAIL" : "WARN");
      EXPECT_TRUE(findings.hostsToDrain().empty());
    }
  }
}

TEST(ScreenTeams, SeveralFaultsAreToldApart) {
  const Machine machine{16, 2, 2, 200};
  const Findings findings = machine.screen([&](const Team& team) {
    if (holds(team, 30) || machine.joins(team, 2, 3) || machine.joins(team, 2, 4)) return 0;
    return machine.joins(team, 0, 0) || machine.joins(team, 7, 8) ? 50 : 100;
  });
  const std::string names = named(findings);
  EXPECT_TRUE(names.starts_with("slow 0; slow 1; wrong 30; wrong n2 and n")) << names;
  EXPECT_TRUE(names.ends_with("; slow n7 and n8")) << names;
  EXPECT_EQ(findings.links.size(), 3);
}

TEST(ScreenTeams, ARankThatErrsNowAndThenIsNamed) {
  for (const Machine& machine : {Machine{8, 1, 2, 300}, {16, 4, 2, 300}, {16, 4, 4, 300}}) {
    int repeats = 0;
    const auto rateOf = [&](const Team& team) {
      return holds(team, 5) && ++repeats % 43 == 0 ? 0 : 100;
    };
    EXPECT_EQ(named(machine.screen(rateOf)), "wrong 5");
  }
}

TEST(ScreenTeams, WrongBitsFailTheScreenEvenIfNobodyStandsOut) {
  int repeats = 0;
  const Findings once =
      Machine{8, 1, 4, 30}.screen([&](const Team&) { return ++repeats == 9 ? 0 : 100; });
  const Findings always = Machine{4, 1, 2, 30}.screen([](const Team&) { return 0; });
  for (const Findings& findings : {once, always}) {
    EXPECT_EQ(named(findings), "");
    EXPECT_TRUE(findings.verdict.failed());
    EXPECT_NE(tableOf(findings).find("no one rank or link stands out"), std::string::npos);
  }
}

TEST(ScreenTeams, TheOnlyTwoHostsAreALinkIfEachIsRightAlone) {
  for (const int ranksPerHost : {1, 3}) {
    const Findings findings = Machine{2, ranksPerHost, 2, 9}.screen([](const Team&) { return 0; });
    ASSERT_EQ(named(findings), "wrong n0 and n1");
    EXPECT_TRUE(findings.links[0].remark.ends_with("the fault may also lie at one end"));
  }
}

TEST(ScreenTeams, TwoRanksOfOneHostMayBeALink) {
  const auto rateOf = [](const Team& team) { return team == Team{1, 2} ? 0 : 100; };
  EXPECT_EQ(named(Machine{1, 4, 2, 9}.screen(rateOf)), "wrong rank 1 on n0 and rank 2 on n0");
}

TEST(ScreenTeams, AGlaringlySlowLinkNeedsFewRounds) {
  const Machine machine{4, 1, 2, 6};
  EXPECT_EQ(named(machine.screen([](const Team& team) {
              return team == Team{0, 1} ? 5 : 100;
            })),
            "slow n0 and n1");
}

TEST(ScreenTeams, NoiseNamesNobody) {
  std::mt19937 random(1);
  int screensThatName = 0;
  for (const Machine& machine : machines) {
    for (int screen = 0; screen < 6; ++screen) {
      std::lognormal_distribution<double> rate(0, 0.1 * (1 + screen));
      screensThatName +=
          named(machine.screen([&](const Team&) { return rate(random); })).empty() ? 0 : 1;
    }
  }
  EXPECT_EQ(screensThatName, 0);
}

TEST(ScreenTeams, ABadLinkAmongFourThousandRanks) {
  const Machine machine{1000, 4, 8, 100};
  const Findings findings = machine.screen([&](const Team& team) {
    return holds(team, 77) ? 50 : machine.joins(team, 3, 900) ? 0 : 100;
  });
  EXPECT_EQ(named(findings), "slow 77; wrong n3 and n900");
}

}  // namespace
}  // namespace comd
