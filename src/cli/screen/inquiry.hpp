// Finds what the bad repeats of teams have in common: a rank, a host, or the link between two.
//
// A suspect takes part in some of the repeats. The one that explains the bad ones best is named,
// and its repeats are set aside, so that they count against none of its partners. Then the next.
#pragma once

#include <functional>
#include <map>

#include "cli/screen/trial.hpp"

namespace comd {

struct Suspect {
  /// Of suspects that fit the evidence equally, the earlier kind is named.
  enum Kind { rank, host, hosts, ranks };

  Kind kind;
  int first, second;  // a rank or a host is both

  bool isLink() const { return kind >= hosts; }
  bool isOfHosts() const { return kind == host || kind == hosts; }
  auto operator<=>(const Suspect&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct Culprit {
  std::optional<Suspect> suspect;    // none if the repeats do not single one out
  std::vector<std::size_t> repeats;  // good and bad, that were set aside with it
  bool endsAreCleared = false;       // of a link: beyond doubt, by their repeats with others
};

class Inquiry {
 public:
  struct Repeat {
    const Team* team;
    bool bad;
  };
  Inquiry(std::vector<Repeat> repeats, const std::vector<int>& hostOf);

  /// Those that are bad in three of four repeats or more, where noise would deal a healthy fleet
  /// such a suspect with no more than this `chance`.
  std::vector<Culprit> steadyCulprits(double chance);
  /// Culprits for all the bad repeats that are left, for faults that are never noise.
  std::vector<Culprit> remainingCulprits();

 private:
  struct Count {
    double bad = 0, all = 0;

    Count operator-(const Count& part) const { return {bad - part.bad, all - part.all}; }
  };

  std::vector<Suspect> suspectsIn(const Team& team) const;
  std::vector<std::size_t> openRepeatsOf(const Suspect& suspect) const;
  Count countOf(const Suspect& suspect) const;
  double numberLike(const Suspect& suspect) const;
  static double chanceOf(const Count& part, const Count& whole);
  double chanceOfEnds(const Suspect& link) const;
  std::vector<Culprit> convict(const std::function<bool(const Suspect&, const Count&)>& isGuilty);
  Culprit setAside(const Suspect& suspect);

  std::vector<Repeat> repeats_;
  const std::vector<int>& hostOf_;
  double hosts_;
  std::map<Suspect, std::vector<std::size_t>> repeatsOf_;  // of all that have a bad one
  std::vector<bool> isOpen_;
  Count open_;
};

}  // namespace comd
