#include "checks/atom_names.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace comd {

std::string AtomNames::nameOf(std::uint64_t id, const Communicator& ranks) const {
  const std::uint64_t original = perCopy > 0 ? id % perCopy : id;
  const auto label = std::ranges::find(labels, original, &Label::id);
  std::string number =
      ranks.firstNonEmpty(label != labels.end() ? std::to_string(label->number) : "");
  if (number.empty()) number = std::to_string(first + original);
  if (id == original) return "atom " + number;
  return fmt::format("atom {} (in copy {} of the structure)", number, id / perCopy + 1);
}

std::string AtomNames::explain(const CheckFailure& failure, const Communicator& ranks) const {
  constexpr std::string_view mark = "{atom}";
  std::string message = failure.what();
  const std::size_t place = message.find(mark);
  if (failure.atom && place != message.npos)
    message.replace(place, mark.size(), nameOf(*failure.atom, ranks));
  return message;
}

}  // namespace comd
