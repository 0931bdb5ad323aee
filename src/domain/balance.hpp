// Keeps the ranks' bricks around the atoms: as the box changes, as atoms leave along an open axis,
// and as their load drifts apart. No result depends on where the bricks are.
#pragma once

#include "domain/atom_store.hpp"
#include "domain/decomposition.hpp"
#include "parallel/communicator.hpp"

namespace comd {

template <Backend B>
class Balance {
 public:
  Balance(B& backend, const Communicator& ranks, Decomposition domains)
      : backend_(backend), ranks_(ranks), domains_(std::move(domains)), counts_(backend) {}

  /// For other atoms.
  void startFrom(const Decomposition& domains) {
    domains_ = domains;
    achieved_ = 0;
  }
  /// As of the last rebuild.
  const Decomposition& domains() const { return domains_; }

  /// Before each rebuild, on all ranks. Returns false if some atom is out of the box's reach.
  bool follow(const AtomStore& store, const Box& box) {
    const TripleArrays<double> position = store.view().position;
    Bounds bounds;
    if (box.periodic() != allAxes) {
      const auto add = [=] COMD_SHARED(std::size_t i, Bounds & part) {
        part.add(box.wrap(position[i]));
      };
      bounds = ranks_.merged(reduce<Bounds>(backend_, store.owned(), add));
    }
    const Region extent = box.extent(bounds);
    domains_.follow(box, extent);
    if (ranks_.size() > 1 && ++rebuilds_ % rebuildsPerLook == 0 && hasGrownUneven(store.owned()))
      domains_ = {box, domains_.grid(), profile(store, box, {extent}), extent};
    return box.reaches(extent);
  }

  AtomProfile profile(const AtomStore& store, const Box& box, const ProfileSlices& slices) {
    const TripleArrays<double> position = store.view().position;
    std::uint32_t* counts = counts_.zeroed(ProfileSlices::count);
    backend_.forEach(store.owned(), [=] COMD_SHARED(std::size_t i) {
      const Vec3 inside = box.wrap(position[i]);
      for (int axis = 0; axis < 3; ++axis) B::atomicIncrement(counts + slices.of(axis, inside));
    });
    const std::vector<std::uint32_t> mine = counts_.download(ProfileSlices::count);
    std::vector<int> all(mine.begin(), mine.end());
    ranks_.sumInPlace(all);
    return ProfileSlices::profile(all);
  }

 private:
  static constexpr int rebuildsPerLook = 4;

  /// Planes cannot even out every load, so the fullest rank is held to what they last achieved.
  bool hasGrownUneven(std::uint64_t owned) {
    const auto fullest = static_cast<double>(ranks_.max(owned));
    if (achieved_ == 0) achieved_ = static_cast<double>(ranks_.sum(owned)) / ranks_.size();
    if (std::exchange(justMoved_, false)) achieved_ = fullest;
    achieved_ = std::min(achieved_, fullest);
    return justMoved_ = fullest > 1.1 * achieved_ + 2 * std::sqrt(achieved_);
  }

  B& backend_;
  const Communicator& ranks_;
  Decomposition domains_;
  Buffer<std::uint32_t> counts_;
  std::uint64_t rebuilds_ = 0;
  double achieved_ = 0;  // atoms on the fullest rank
  bool justMoved_ = false;
};

}  // namespace comd
