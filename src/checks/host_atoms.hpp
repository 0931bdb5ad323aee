// What the plain ways of reference.hpp work on.
#pragma once

#include <atomic>
#include <unordered_map>

#include "checks/reference.hpp"

namespace comd {

/// The arrays that the passes read and write, on the host.
class HostAtoms {
 public:
  explicit HostAtoms(std::span<const AtomState> atoms) {
    for (const ColumnInfo& column : allColumns()) {
      if (column.isState() && !column.ghosts) continue;  // which no pass reads
      for (int axis = 0; axis < column.arrays; ++axis)
        column.setArray(view_, axis, arrays_.emplace_back(atoms.size() * column.width).data());
    }
    for (std::size_t i = 0; i < atoms.size(); ++i) {
#define STATE(Type, name, ...) \
  if (view_.name) ColumnOf<Type>::set(view_.name, i, atoms[i].name);
#define OPTIONAL_STATE STATE
#define RESULT(...)
#include "physics/columns.inc"
    }
  }

  const AtomView& view() const { return view_; }

  /// Gives an image the results that a pass reads of a neighbour.
  void copyToImage(std::size_t atom, std::size_t image) const {
    for (const ColumnInfo& column : allColumns()) {
      for (int axis = 0; column.ghosts && !column.isState() && axis < column.arrays; ++axis) {
        std::byte* array = column.arrayIn(view_, axis);
        std::copy_n(array + atom * column.width, column.width, array + image * column.width);
      }
    }
  }

 private:
  std::vector<std::vector<std::byte>> arrays_;
  AtomView view_{};
};

/// Calls `work(k, the neighbours of chosen[k])` for each k.
template <class Work>
void withNeighbors(std::span<const std::size_t> chosen, const NeighborSearch& search,
                   const Work& work) {
#pragma omp parallel if (chosen.size() > 256)
  {
    std::vector<Neighbor> neighbors;
#pragma omp for
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      neighbors.clear();
      search(chosen[k], neighbors);
      work(k, neighbors);
    }
  }
}

/// The targets' forces depend on the earlier pass of these. In a small box most are images, which
/// have the same results as the atom.
struct FirstShell {
  std::vector<std::size_t> atoms;                           // the targets, and one of each other id
  std::vector<std::pair<std::size_t, std::size_t>> images;  // one of those, and an image of it

  FirstShell(std::span<const AtomState> all, std::span<const std::size_t> targets,
             const NeighborSearch& search)
      : atoms(targets.begin(), targets.end()) {
    std::vector<std::atomic<bool>> isNeighbor(all.size());
    withNeighbors(targets, search, [&](std::size_t /*k*/, const std::vector<Neighbor>& neighbors) {
      for (const Neighbor& other : neighbors)
        isNeighbor[other.atom].store(true, std::memory_order_relaxed);
    });
    std::unordered_map<std::uint64_t, std::size_t> withId;
    for (const std::size_t i : targets) {
      withId.emplace(all[i].id, i);
      isNeighbor[i] = false;
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!isNeighbor[i]) continue;
      const auto [known, isNew] = withId.try_emplace(all[i].id, i);
      if (isNew) atoms.push_back(i);
      if (!isNew) images.emplace_back(known->second, i);
    }
  }
};

}  // namespace comd
