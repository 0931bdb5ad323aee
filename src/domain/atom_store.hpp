// A rank's atoms in its back end's memory: the arrays of each column in physics/columns.inc.
#pragma once

#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/buffer.hpp"
#include "physics/columns.hpp"
#include "physics/unwrapping.hpp"

namespace comd {

class AtomStore {
 public:
  /// Indices within a rank are 32-bit.
  static constexpr std::size_t mostAtoms = (std::size_t{1} << 31) - 1;

  explicit AtomStore(Device& backend);

  std::size_t owned() const { return owned_; }
  const AtomView& view() const { return view_; }
  ColumnSet columns() const { return columns_; }

  /// The state that the atoms have from now on. A new column starts as zero.
  void use(ColumnSet columns);
  /// Keeps the state of the own atoms, but not their results.
  void resize(std::size_t owned, std::size_t ghosts);
  /// Before each stress pass.
  void makeRoomForStress();
  /// Receipts speak of places in the arrays, so a sort makes them void.
  void voidReceipts();

  // A sort moves the state into other arrays, and then the two sets trade places. Most of those are
  // the results', which are about to be computed again. So it needs little memory of its own.

  AtomView sortTarget() const;
  void adoptSortTarget(std::size_t owned);

 private:
  struct Array {
    Buffer<std::byte> memory;
    const ColumnInfo* column;
    int axis;
    bool ghosts;           // it has room for them
    bool isSpare = false;  // it only serves its column in a sort
    int partner = -1;      // the array that it trades places with
  };

  void fit(Array& array, std::size_t keep) const;
  void zero(Column column);
  void updateView();

  Device& backend_;
  std::vector<Array> arrays_;
  ColumnSet columns_;
  AtomView view_{};
  std::size_t owned_ = 0, ghosts_ = 0;
};

template <Backend B>
void appendAtoms(B& backend, AtomStore& store, std::span<const AtomState> arrivals,
                 Buffer<AtomState>& scratch) {
  const std::size_t first = store.owned();
  store.resize(first + arrivals.size(), 0);
  const AtomState* source = scratch.upload(arrivals);
  const AtomView atoms = store.view();
  backend.forEach(arrivals.size(),
                  [=] COMD_SHARED(std::size_t k) { atoms.setState(first + k, source[k]); });
}

}  // namespace comd
