// Which atoms must not move.
#pragma once

#include "parallel/communicator.hpp"
#include "physics/atoms.hpp"
#include "setup/config.hpp"

namespace comd {

/// Applies `freeze` and `release` to the atoms of all ranks, as they are loaded.
class Holder {
 public:
  Holder(const Config& config, Communicator ranks)
      : layers_(config.freeze), release_(config.release), ranks_(std::move(ranks)) {}

  /// `placeOf(k)` is where the user knows atom k to be. All ranks call it together, and if a layer
  /// is empty, all throw InputError.
  void apply(std::vector<AtomState>& atoms, const std::function<Vec3(std::size_t)>& placeOf) const;

 private:
  std::vector<Layer> layers_;
  bool release_;
  Communicator ranks_;
};

/// Along each axis, on all ranks.
Triple<std::uint64_t> countHeld(const std::vector<AtomState>& atoms, const Communicator& ranks);

}  // namespace comd
