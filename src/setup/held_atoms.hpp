// Which atoms must not move.
#pragma once

#include "parallel/communicator.hpp"
#include "physics/atoms.hpp"
#include "physics/box.hpp"
#include "settings/controls.hpp"

namespace comd {

/// Applies a Freeze to the atoms of all ranks, as they are loaded.
class Holder {
 public:
  Holder(Freeze freeze, Communicator ranks)
      : freeze_(std::move(freeze)), ranks_(std::move(ranks)) {}

  /// `placeOf(k)` is where the user knows atom k to be. All ranks call it together, and if a layer
  /// is empty, all throw InputError.
  void apply(std::vector<AtomState>& atoms, const std::function<Vec3(std::size_t)>& placeOf) const;

 private:
  Freeze freeze_;
  Communicator ranks_;
};

/// `places` are those of all atoms. Throws InputError.
[[noreturn]] void refuseEmptyLayer(const Layer& layer, const Region& places);

/// Along each axis, on all ranks.
Triple<std::uint64_t> countHeld(const std::vector<AtomState>& atoms, const Communicator& ranks);

}  // namespace comd
