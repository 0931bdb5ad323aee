// Ways to damage a file's text, and to see what a reader says about it.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <string>
#include <string_view>

#include "support/errors.hpp"

namespace comd {

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_NE(text.find(from), text.npos) << "the sample has no " << from;
  for (auto at = text.find(from); at != text.npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// Succeeds if `action` throws an InputError whose message holds `phrase`.
template <class Action>
testing::AssertionResult throwsPhrase(Action action, std::string_view phrase) {
  try {
    action();
  } catch (const InputError& error) {
    if (std::string(error.what()).find(phrase) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was refused";
}

/// `text` after one to three random edits.
inline std::string mutated(std::string text, std::mt19937& random) {
  constexpr std::array insertions = {"\n", " ",   "-",   "0",     "9", ".",  "#",
                                     "\"", "nan", "INF", "e+999", "=", "\r", "99999999999"};
  for (int edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random() % text.size();
    const std::size_t length = 1 + random() % 12;
    switch (random() % 5) {
      case 0:
        text[at] = static_cast<char>(random());
        break;
      case 1:
        text.erase(at, length);
        break;
      case 2:
        text.insert(at, text.substr(at, length));
        break;
      case 3:
        text.insert(at, insertions[random() % insertions.size()]);
        break;
      default:
        text.resize(at);
    }
  }
  return text;
}

}  // namespace comd
