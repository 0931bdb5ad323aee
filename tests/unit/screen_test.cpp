// How a screen judges given trials.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "cli/letters.hpp"
#include "cli/screen/table.hpp"

namespace comd {
namespace {

const Trace right{{0, 1}, {10, 2}, {20, 3}}, astray{{0, 1}, {10, 7}, {20, 8}};

std::vector<Trial> healthy(int ranks) {
  std::vector<Trial> trials;
  for (int rank = 0; rank < ranks; ++rank) {
    trials.push_back({.location = {rank, fmt::format("n{}", rank / 4), "CPU", "", "0", 1},
                      .finished = true,
                      .results = {{right, true, 10, 1}},
                      .repeats = 10,
                      .rate = 100 + rank % 3});
  }
  return trials;
}

/// A letter for each rank.
std::string statuses(const Findings& findings) {
  std::string letters;
  for (const Finding& rank : findings.ranks) letters += wordFor(rank.status)[0];
  return letters;
}

TEST(Screen, AGivenChecksumOutranksTheMajority) {
  auto trials = healthy(3);
  trials[0].results[0].trace = astray;
  EXPECT_EQ(statuses({trials, {}}), "woo");
  EXPECT_EQ(statuses({trials, {{8, "given"}}}), "oww");
}

TEST(Screen, HalfIsNoMajority) {
  auto trials = healthy(4);
  trials[0].results[0].trace = trials[1].results[0].trace = astray;
  const Findings findings(trials, {});
  EXPECT_EQ(statuses(findings), "wwww");
  EXPECT_FALSE(findings.standard.checksum);
}

TEST(Screen, AFastRankHasNoMoreVotes) {
  auto trials = healthy(3);
  trials[1].results = {{astray, true, 1000, 1}};
  trials[1].repeats = 1000;
  EXPECT_EQ(statuses({trials, {}}), "owo");
}

TEST(Screen, ARowThatDiffersIsWrongEvenIfTheEndIsRight) {
  auto trials = healthy(2);
  trials[1].results = {{right, true, 9, 1}, {{{0, 1}, {10, 9}, {20, 3}}, true, 1, 4}};
  const Findings findings(trials, {});
  EXPECT_EQ(statuses(findings), "ow");
  EXPECT_EQ(findings.ranks[1].firstDifferingStep, 10);
  EXPECT_EQ(findings.ranks[1].wrongRepeats, 1);
}

TEST(Screen, OnlyRanksOfOneKindArePeers) {
  auto trials = healthy(8);
  for (const int rank : {0, 1, 2, 3}) trials[rank].location.model = "GPU";
  for (const int rank : {0, 1, 2, 3})
    trials[rank].location.uuid = std::to_string(std::min(rank, 2));
  trials[0].rate = 2000;
  trials[1].rate = 1500;
  trials[2].rate = trials[3].rate = 900;  // they share a card
  trials[4].location.threads = 8;
  trials[4].rate = 800;
  trials[7].rate = 79;
  const Findings findings(trials, {});
  EXPECT_EQ(statuses(findings), "osooooos");
  EXPECT_STREQ(findings.verdict.word(), "WARN");
  EXPECT_TRUE(findings.hostsToDrain().empty());
  EXPECT_EQ(statuses({trials, {{}, 0.7}}), "oooooooo");
}

TEST(Screen, ManySlowRanksDoNotHideEachOther) {
  auto trials = healthy(9);
  for (const int rank : {0, 1, 2, 3}) trials[rank].rate = 50;
  EXPECT_EQ(statuses({trials, {}}), "ssssooooo");
}

TEST(Screen, WideScatterLowersTheThresholdUnlessItIsTyped) {
  auto trials = healthy(8);
  const std::vector<double> rates{5, 70, 85, 95, 100, 110, 120, 140};
  for (int rank = 0; rank < 8; ++rank) trials[rank].rate = rates[rank];
  EXPECT_EQ(statuses({trials, {}}), "sooooooo");
  EXPECT_EQ(statuses({trials, {{}, 0.8}}), "ssoooooo");
}

TEST(Screen, ARateThatSinksIsShownWithItsCause) {
  auto trials = healthy(2);
  for (const double rate : {100, 100, 90, 80, 70, 70})
    trials[1].history.push_back({0, rate, {160 - rate, 20 * rate, {}, {"power cap"}}});
  for (const double rate : {100, 100, 100, 100, 100, 40}) trials[0].history.push_back({0, rate});
  const Findings findings(trials, {});
  EXPECT_FALSE(findings.ranks[0].sinking);
  EXPECT_NE(tableOf(findings).find("to 70 (90 C, cores at 1400 MHz, held by power cap)"),
            std::string::npos);
}

TEST(Screen, TheTableOfTenThousandRanksIsShortAndStartsWithTheSuspects) {
  auto trials = healthy(10'000);
  for (int rank = 1000; rank < 2000; ++rank) trials[rank].rate = 10;
  trials[9998].results[0].trace = trials[9999].results[0].trace = astray;
  trials[5000] = {.location = trials[5000].location};
  const Findings findings(trials, {});
  const std::string table = tableOf(findings);
  EXPECT_LT(std::ranges::count(table, '\n'), 60);
  EXPECT_LT(table.size(), 5000);
  EXPECT_LT(table.find("  9999  n2499"), table.find("  5000  n1250"));
  EXPECT_LT(table.find("  5000  n1250"), table.find("  1000  n250"));
  EXPECT_NE(table.find("and 983 more slow"), std::string::npos);
  EXPECT_EQ(findings.hostsToDrain(), (std::vector<std::string>{"n1250", "n2499"}));
}

TEST(Screen, ALetterKeepsAllBitsAndAnyHostName) {
  Trial trial = healthy(1)[0];
  trial.location.host = "\xff\"{}\n";
  trial.results[0].trace = {{20, UINT64_MAX - 1}};
  const Trial read = trialIn(letterOf(trial)).value();
  EXPECT_EQ(read.location.host, trial.location.host);
  EXPECT_EQ(read.results[0].trace, trial.results[0].trace);
  EXPECT_FALSE(read.joules);
}

TEST(Screen, ADamagedLetterIsNotRead) {
  const std::string letter = letterOf(healthy(1)[0]);
  for (std::size_t k = 0; k < letter.size(); ++k) {
    std::string damaged = letter;
    damaged[k] ^= 4;
    EXPECT_FALSE(trialIn(damaged)) << k;
  }
}

TEST(Screen, AnUnfinishedScreenFailsButCallsNobodyHung) {
  auto trials = healthy(3);
  for (Trial& trial : trials) {
    trial.finished = false;
    trial.lastHeard = trial.location.rank == 1 ? 2 : 9;
  }
  const Findings findings(trials, {.finished = false});
  EXPECT_EQ(statuses(findings), "ooo");
  EXPECT_TRUE(findings.verdict.failed());
  EXPECT_EQ(
      findings.verdict.reasons(),
      std::vector<std::string>{"the screen has not finished, and this is what it knew after 9 "
                               "s; nothing has come from rank 1 on n0, CPU, since 2 s"});
}

}  // namespace
}  // namespace comd
