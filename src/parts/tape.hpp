// A tape is a list of actions, each for some of the atoms. The host writes it, and a kernel plays
// all of it on one atom after the other:
//
//   for each atom
//     load its position, velocity and force
//     for each entry of the tape
//       if the entry's selection has the atom: action(atom)
//     store the atom, or add up what the last entry reads of it
//
// So any number of fixes cost one sweep over the atoms, and one more for each sum that they need.
// An action is a small struct with one of these:
//
//   void operator()(Atom&)                          it changes the atom
//   void operator()(Atom&, const double* table)     likewise, with numbers that follow it
//   std::array<double, N> operator()(const Atom&)   it is a reading, of at most `mostNumbers`
//   double operator()(const Atom&, Neighbors&)      it is a gauge: see gauges.hpp
#pragma once

#include <span>
#include <typeindex>
#include <vector>

#include "parts/atom.hpp"
#include "parts/selection.hpp"
#include "settings/settings.hpp"
#include "support/type_list.hpp"

namespace comd {

inline constexpr int mostNumbers = 12;
using Numbers = std::array<double, mostNumbers>;

template <class A>
concept IsReading = requires(const A& action, const Atom& atom) {
  action(atom).size();
};
template <class Reading>
using NumbersOf = decltype(std::declval<Reading>()(std::declval<const Atom&>()));

/// The action, the selection's terms and ids, and any table follow it. Offsets are in words.
struct Entry {
  static constexpr std::uint16_t noAction = 0xffff;

  std::uint16_t action, account;
  std::uint32_t group;  // the bit of the one group that it selects, if it has no terms
  std::uint32_t termsAt, termCount, tableAt, length;

  COMD_INLINE const std::uint64_t* words() const {
    return reinterpret_cast<const std::uint64_t*>(this);
  }
  COMD_INLINE const Entry* next() const { return reinterpret_cast<const Entry*>(words() + length); }
  COMD_INLINE const double* table() const {
    return reinterpret_cast<const double*>(words() + tableAt);
  }

  /// `candidate()` is called only if that takes more than the groups.
  template <class Describe>
  COMD_INLINE bool selects(std::uint32_t groups, const Space& space,
                           const Describe& candidate) const {
    if (termCount == 0) return (groups & group) == group;
    const auto* terms = reinterpret_cast<const Term*>(words() + termsAt);
    return holds(terms, termCount, reinterpret_cast<const std::uint64_t*>(terms + termCount),
                 candidate(), space);
  }
  COMD_INLINE bool selects(const Atom& atom) const {
    const std::uint32_t groups = atom.columns.groupsOf(atom.index);
    return selects(groups, *atom.space, [&] {
      return Candidate{atom.id(), atom.species, groups, atom.place()};
    });
  }
};

/// In a kernel's memory.
struct TapeView {
  const std::uint64_t* words;
  std::uint32_t length;

  COMD_INLINE const Entry* begin() const { return reinterpret_cast<const Entry*>(words); }
  COMD_INLINE const Entry* end() const { return reinterpret_cast<const Entry*>(words + length); }
};

/// Plays a tape that has only these `Actions` and, unless `HasTerms`, only groups. Returns what a
/// reading on it reads of the atom; a number that is not read stays as it is in `numbers`.
template <class Actions, bool HasTerms, std::size_t Width>
COMD_INLINE std::array<double, Width> play(const TapeView& tape, Atom& atom,
                                           std::array<double, Width> numbers) {
  const std::uint32_t groups = atom.columns.groupsOf(atom.index);
  for (const Entry* entry = tape.begin(); entry != tape.end(); entry = entry->next()) {
    if (HasTerms ? !entry->selects(atom) : (groups & entry->group) != entry->group) continue;
    atom.account = entry->account;
    Actions::visit(entry->action, entry + 1, [&](const auto& action) {
      using Action = std::remove_cvref_t<decltype(action)>;
      if constexpr (IsReading<Action>) {
        if constexpr (constexpr std::size_t read = std::tuple_size_v<NumbersOf<Action>>;
                      read <= Width) {
          const auto found = action(atom);
          for (std::size_t k = 0; k < read; ++k) numbers[k] = found[k];
        }
      } else if constexpr (std::is_invocable_v<Action, Atom&>) {
        action(atom);
      } else {
        action(atom, entry->table());
      }
    });
  }
  return numbers;
}

/// Its place among all actions: see catalog.hpp.
int actionNumber(std::type_index type);

class Tape {
 public:
  /// The settings name the groups and the elements.
  explicit Tape(const Settings& settings) : settings_(&settings) {}

  template <class Action>
  Tape& add(const Selection& atoms, const Action& action, int account = 0,
            std::span<const double> table = {}) {
    static_assert(std::is_trivially_copyable_v<Action> && alignof(Action) <= 8);
    static const int number = actionNumber(typeid(Action));
    append(atoms, number, std::as_bytes(std::span(&action, 1)), account, table);
    return *this;
  }
  /// An entry that only selects.
  Tape& add(const Selection& atoms);

  std::span<const std::uint64_t> words() const { return words_; }
  TapeView view() const { return {words_.data(), static_cast<std::uint32_t>(words_.size())}; }
  const Entry& last() const;
  /// Whether it has no terms, and only the first so many actions.
  bool isWithin(int actions) const;
  /// Drops all but its first so many words.
  void cut(std::size_t length) { words_.resize(length); }

 private:
  void append(const Selection& atoms, int number, std::span<const std::byte> action, int account,
              std::span<const double> table);

  const Settings* settings_;
  std::vector<std::uint64_t> words_;
};

}  // namespace comd
