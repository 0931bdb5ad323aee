// An edit adds, removes or changes atoms, at a whole step. One that is added to a simulation acts
// at the steps that it names, and any other is carried out once. Its choices depend on the seed,
// the step and the atoms' ids, and never on the ranks.
#pragma once

#include "parts/compute.hpp"
#include "physics/random.hpp"

namespace comd {

struct NewAtom {
  std::uint64_t number;  // its id is this much above the first one that is free
  Vec3 place, velocity;
};

struct TrialCount {
  std::int64_t trials = 0, accepted = 0;
};

/// What an edit has decided.
struct Turnover {
  /// This rank's share of the new atoms, from anywhere in the box.
  std::vector<NewAtom> added;
  std::string element;
  Names groups;
  std::uint64_t leastId = 0;  // which the first of them has, unless that is taken

  std::vector<std::uint64_t> removed;  // the same on all ranks
  /// If there is one, those atoms come back as it leaves them.
  std::function<void(AtomState&)> bringBack;

  /// Monte Carlo has changed its atoms already, where they are.
  std::optional<TrialCount> trials;
  std::vector<std::string> warnings;
};

class Edit : public Part {
 public:
  virtual bool repeats() const { return false; }
  /// If it does: the first step after this one at which it acts.
  virtual std::int64_t next(std::int64_t /*step*/) const { return INT64_MAX; }
  virtual Turnover act(Meter& meter) = 0;

 protected:
  StepStream streamAt(const Meter& meter, std::int64_t seed) const {
    // The count tells two edits at one step apart.
    const std::uint64_t key = extendHash(noiseKey(meter.settings), meter.setup.initial.atomCount);
    return {StepStream::thermostat, meter.step, extendHash(key, seed)};
  }
  /// A key for Selection::byChance.
  std::uint64_t drawAt(const Meter& meter, std::int64_t seed) const {
    return bitsOf(streamAt(meter, seed).uniform());
  }
};

/// What the edits that add atoms share.
class Source : public Edit {
 public:
  std::string element;  // by default the first
  Names groups;         // that they join

  Role role() const override { return {.brings = element.empty() ? Names{} : Names{element}}; }
  void check(const Premises& premises) const override;

 protected:
  Fields sourceFields() { return {{"element", &element}, {"groups", &groups}}; }
  Turnover nothingYet() const { return {.element = element, .groups = groups}; }
};

/// Of all ranks, in order. With `most`, only so many, chosen at random by the key.
std::vector<std::uint64_t> idsOf(Meter& meter, const Selection& atoms,
                                 std::optional<std::uint64_t> most = {}, std::uint64_t key = 0);

/// Of all ranks, in order of id.
std::vector<AtomState> statesOf(Meter& meter, const Selection& atoms);

/// The part of a region's bounds that lies in the box. Along an open axis, a region with bounds of
/// its own may reach beyond the box.
Region boundsInBox(const Selection& region, const Meter& meter);
/// At least the atoms that lie within `distance` of a region.
Selection nearRegion(const Selection& region, double distance, const Meter& meter);
/// Whether a place is inside the box along its periodic edges. Of two faces the lower counts.
bool isInBox(const Vec3& place, const Meter& meter);
/// Evenly distributed over the part of the region in the box. Throws PartFailed if there is none.
Vec3 randomPlace(const Selection& region, const Meter& meter, StepStream& stream);

}  // namespace comd
