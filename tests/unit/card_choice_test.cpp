#include "setup/card_choice.hpp"

#include <gtest/gtest.h>

namespace comd {
namespace {

/// Each card is a letter, and a rank without one gets a dash.
std::string dealt(const std::vector<std::string>& ranks) {
  std::vector<std::vector<std::string>> wanted;
  for (const std::string& cards : ranks) {
    wanted.emplace_back();
    for (const char card : cards) wanted.back().emplace_back(1, card);
  }
  std::string cards;
  for (const std::string& card : dealCards(wanted)) cards += card.empty() ? "-" : card;
  return cards;
}

TEST(DealingCards, RanksGetWhatTheyPreferIfThatIsEven) {
  EXPECT_EQ(dealt({"ab", "ba", "ab", "ba", "ab"}), "ababa");
  EXPECT_EQ(dealt({"a", "", "b"}), "a-b");
}

TEST(DealingCards, NoCardIsIdleWhileAnotherIsShared) {
  EXPECT_EQ(dealt({"ab", "dc", "ab", "dc"}), "adbc");
  EXPECT_EQ(dealt({"ab", "bc", "a"}), "bca");
  EXPECT_EQ(dealt({"ab", "ab", "a", "a"}), "bbaa");
}

}  // namespace
}  // namespace comd
