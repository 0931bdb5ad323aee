#include "parts/tape.hpp"

#include <algorithm>
#include <cstring>

#include "parts/groups.hpp"

namespace comd {

Tape& Tape::add(const Selection& atoms) {
  append(atoms, Entry::noAction, {}, 0, {});
  return *this;
}

const Entry& Tape::last() const {
  const Entry* entry = view().begin();
  while (entry->next() != view().end()) entry = entry->next();
  return *entry;
}

bool Tape::isWithin(int actions) const {
  for (const Entry* entry = view().begin(); entry != view().end(); entry = entry->next()) {
    if (entry->action >= actions || entry->termCount > 0) return false;
  }
  return true;
}

void Tape::append(const Selection& atoms, int number, std::span<const std::byte> action,
                  int account, std::span<const double> table) {
  const std::size_t start = words_.size();
  const auto put = [&](std::span<const std::byte> bytes) {
    const std::size_t at = words_.size();
    words_.resize(at + (bytes.size() + 7) / 8);
    if (!bytes.empty()) std::memcpy(&words_[at], bytes.data(), bytes.size());
    return static_cast<std::uint32_t>(words_.size() - start);
  };
  Entry entry{static_cast<std::uint16_t>(number), static_cast<std::uint16_t>(account)};
  put(std::as_bytes(std::span(&entry, 1)));
  entry.termsAt = put(action);

  const Names& elements = settings_->elements;
  for (Term term : atoms.terms) {
    if (term.kind == Term::Kind::element)
      term.number = std::ranges::find(elements, atoms.names[term.number]) - elements.begin();
    if (term.kind == Term::Kind::group)
      term.number = groupBit(settings_->groups, atoms.names[term.number]);
    if (term.kind == Term::Kind::group && atoms.terms.size() == 1 && term.number != 0) {
      entry.group = term.number;
    } else {
      put(std::as_bytes(std::span(&term, 1)));
      entry.termCount += 1;
    }
  }
  entry.tableAt = put(std::as_bytes(std::span(atoms.ids)));
  entry.length = put(std::as_bytes(table));
  std::memcpy(&words_[start], &entry, sizeof entry);
}

}  // namespace comd
