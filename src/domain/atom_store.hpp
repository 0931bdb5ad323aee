// A rank's atoms in its back end's memory, and the ways to sort them and take them in and out.
#pragma once

#include <span>
#include <stdexcept>
#include <vector>

#include "backend/buffer.hpp"
#include "domain/cell_grid.hpp"
#include "physics/atoms.hpp"

namespace comd {

template <class T>
struct ColumnBuffers {
  Buffer<T> x, y, z;

  explicit ColumnBuffers(Backend& backend) : x(backend), y(backend), z(backend) {}
  Columns<T> view() const { return {x.data(), y.data(), z.data()}; }
  void reserve(std::size_t count, std::size_t keep = 0) {
    for (Buffer<T>* column : {&x, &y, &z}) column->reserve(count, keep);
  }
  void swapMemory(Buffer<T>& otherX, Buffer<T>& otherY, Buffer<T>& otherZ) {
    x.swapMemory(otherX);
    y.swapMemory(otherY);
    z.swapMemory(otherZ);
  }
};

class AtomStore {
 public:
  /// Indices within a rank are 32-bit.
  static constexpr std::size_t mostAtoms = (std::size_t{1} << 31) - 1;

  explicit AtomStore(Backend& backend)
      : id_(backend),
        species_(backend),
        spareSpecies_(backend),
        position_(backend),
        velocity_(backend),
        force_(backend),
        listedAt_(backend),
        slope_(backend),
        density_(backend),
        energy_(backend),
        virial_(backend),
        densityReceipt_(backend),
        forceReceipt_(backend) {}

  std::size_t owned() const { return owned_; }

  AtomView view() const {
    return {id_.data(),     species_.data(),  position_.view(),       velocity_.view(),
            force_.view(),  listedAt_.view(), slope_.data(),          density_.data(),
            energy_.data(), virial_.data(),   densityReceipt_.data(), forceReceipt_.data()};
  }

  /// Keeps the state of the own atoms, but not their results.
  void resize(std::size_t owned, std::size_t ghosts) {
    const std::size_t all = owned + ghosts;
    if (all > mostAtoms)
      throw std::runtime_error("more than 2^31 atoms on one rank: use more ranks");
    const std::size_t keep = std::min(owned, owned_);
    // Arrays that trade places in a sort all have room for the ghosts.
    id_.reserve(all, keep);
    species_.reserve(all, keep);
    spareSpecies_.reserve(all);
    position_.reserve(all, keep);
    force_.reserve(all);
    slope_.reserve(all);
    velocity_.reserve(owned, keep);
    listedAt_.reserve(owned, keep);
    for (Buffer<double>* column : {&density_, &energy_, &virial_}) column->reserve(owned);
    densityReceipt_.reserve(owned);
    forceReceipt_.reserve(owned);
    owned_ = owned;
  }

  /// Receipts speak of places in the arrays, so a sort makes them void.
  void voidReceipts() {
    densityReceipt_.zeroed(owned_);
    forceReceipt_.zeroed(owned_);
  }

  // A sort moves the state into the arrays of the results, which are about to be computed again,
  // and then the two sets trade places. So it needs no memory of its own.

  AtomView sortTarget() const {
    AtomView target = view();
    target.id = reinterpret_cast<std::uint64_t*>(slope_.data());
    target.species = spareSpecies_.data();
    target.position = force_.view();
    target.velocity = {density_.data(), energy_.data(), virial_.data()};
    return target;
  }

  void adoptSortTarget(std::size_t owned) {
    id_.swapMemory(slope_);
    species_.swapMemory(spareSpecies_);
    position_.swapMemory(force_.x, force_.y, force_.z);
    velocity_.swapMemory(density_, energy_, virial_);
    owned_ = owned;
  }

 private:
  Buffer<std::uint64_t> id_;
  Buffer<std::uint8_t> species_, spareSpecies_;
  ColumnBuffers<double> position_, velocity_, force_;
  ColumnBuffers<std::uint32_t> listedAt_;
  Buffer<double> slope_, density_, energy_, virial_;
  Buffer<DensityReceipt> densityReceipt_;
  Buffer<std::uint16_t> forceReceipt_;
  std::size_t owned_ = 0;
};

template <class T>
struct Total {
  T value{};
  COMD_INLINE void merge(const Total& other) { value += other.value; }
};

template <class T, class Machine, class Function>
T reduce(Machine& machine, std::size_t count, const Function& function) {
  typename Machine::template Reduction<T> reduction(machine);
  reduction.start(count, function);
  return reduction.finish();
}

template <class Machine>
void appendAtoms(Machine& machine, AtomStore& store, std::span<const AtomState> arrivals,
                 Buffer<AtomState>& scratch) {
  const std::size_t first = store.owned();
  store.resize(first + arrivals.size(), 0);
  const AtomState* source = scratch.upload(arrivals);
  const AtomView atoms = store.view();
  machine.forEach(arrivals.size(),
                  [=] COMD_SHARED(std::size_t k) { atoms.setState(first + k, source[k]); });
}

/// Brings `describe(i)` to the host for each i below `count` that is `wanted`, in any order.
template <class Machine, class Record, class Predicate, class Describe>
std::vector<Record> collect(Machine& machine, std::size_t count, const Predicate& wanted,
                            const Describe& describe, Buffer<Record>& scratch) {
  using Count = Total<std::uint32_t>;
  const std::uint32_t found =
      reduce<Count>(machine, count, [=] COMD_SHARED(std::size_t i, Count & total) {
        total.value += wanted(i) ? 1 : 0;
      }).value;
  if (found == 0) return {};
  // The record after the last serves as the counter.
  Record* records = scratch.reserve(found + 1);
  auto* cursor = reinterpret_cast<std::uint32_t*>(records + found);
  machine.zero(cursor, sizeof *cursor);
  machine.forEach(count, [=] COMD_SHARED(std::size_t i) {
    if (wanted(i)) records[Machine::claim(cursor)] = describe(i);
  });
  return scratch.download(found);
}

/// All own atoms, or `most` of them spread evenly from the first to the last.
template <class Machine>
std::vector<AtomRecord> sampleAtoms(Machine& machine, const AtomStore& store, std::size_t most) {
  constexpr std::size_t batch = 1 << 20;  // a GPU has no room for a second copy of all its atoms
  const std::size_t last = store.owned() - 1;
  const std::size_t count = std::min(most, store.owned());
  const AtomView atoms = store.view();
  std::vector<AtomRecord> records(count);
  Buffer<AtomRecord> scratch(machine);
  for (std::size_t first = 0; first < count; first += batch) {
    const std::size_t length = std::min(batch, count - first);
    AtomRecord* staged = scratch.reserve(length);
    machine.forEach(length, [=] COMD_SHARED(std::size_t k) {
      const std::size_t i = count > 1 ? (first + k) * last / (count - 1) : 0;
      staged[k] = {atoms.state(i), atoms.result(i)};
    });
    machine.copy(&records[first], staged, length * sizeof(AtomRecord));
  }
  return records;
}

template <class Machine>
std::vector<AtomState> selectAtoms(Machine& machine, const AtomStore& store,
                                   std::span<const Region> wanted) {
  Buffer<Region> regionBuffer(machine);
  const Region* regions = regionBuffer.upload(wanted);
  const std::size_t count = wanted.size();
  const AtomView atoms = store.view();
  const auto isWithin = [=] COMD_SHARED(std::size_t i) {
    const Vec3 position = atoms.position[i];
    for (std::size_t k = 0; k < count; ++k) {
      if (regions[k].contains(position)) return true;
    }
    return false;
  };
  Buffer<AtomState> scratch(machine);
  return collect(
      machine, store.owned(), isWithin, [=] COMD_SHARED(std::size_t i) { return atoms.state(i); },
      scratch);
}

/// A counting sort. `keyOf(i)` is an item's cell, or `cells` to leave it out; `move(i, place)` puts
/// it in its place. Afterwards cell c holds the places from starts[c] up to starts[c + 1].
template <class Machine, class Key, class Move>
void sortByCell(Machine& machine, std::size_t count, std::uint32_t cells,
                Buffer<std::uint32_t>& starts, const Key& keyOf, const Move& move) {
  // Each cursor ends at its cell's end, which is the next cell's start.
  std::uint32_t* cursors = starts.zeroed(std::size_t{cells} + 1) + 1;
  machine.forEach(count, [=] COMD_SHARED(std::size_t i) {
    const std::uint32_t key = keyOf(i);
    if (key < cells) Machine::claim(cursors + key);
  });
  machine.exclusiveScan(cursors, cells);
  machine.forEach(count, [=] COMD_SHARED(std::size_t i) {
    const std::uint32_t key = keyOf(i);
    if (key < cells) move(i, Machine::claim(cursors + key));
  });
}

/// Wraps the atoms into the box and sorts them by cell, dropping the `leavers` that lie outside
/// the grid's region. The order within a cell may differ from run to run; no result depends on it.
template <class Machine>
void sortAtoms(Machine& machine, AtomStore& store, const Box& box, const CellGrid& grid,
               std::size_t leavers, Buffer<std::uint32_t>& starts) {
  const AtomView atoms = store.view();
  const AtomView target = store.sortTarget();
  const std::uint32_t cells = grid.all().count();
  const auto cellOf = [=] COMD_SHARED(std::size_t i) {
    const Vec3 position = box.wrap(atoms.position[i]);
    return grid.region.contains(position) ? grid.indexOf(position) : cells;
  };
  const auto move = [=] COMD_SHARED(std::size_t i, std::uint32_t place) {
    AtomState atom = atoms.state(i);
    atom.position = box.wrap(atom.position);
    target.setState(place, atom);
    target.listedAt.set(place,
                        {coarseCoordinate(atom.position.x), coarseCoordinate(atom.position.y),
                         coarseCoordinate(atom.position.z)});
  };
  sortByCell(machine, store.owned(), cells, starts, cellOf, move);
  store.adoptSortTarget(store.owned() - leavers);
}

}  // namespace comd
