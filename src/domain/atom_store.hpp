// A rank's atoms in its back end's memory, and the ways to take them in and out.
#pragma once

#include <span>
#include <stdexcept>
#include <vector>

#include "backend/backend.hpp"
#include "backend/buffer.hpp"
#include "physics/unwrapping.hpp"

namespace comd {

template <class T>
struct ColumnBuffers {
  Buffer<T> x, y, z;

  explicit ColumnBuffers(Device& backend) : x(backend), y(backend), z(backend) {}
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

  explicit AtomStore(Device& backend, bool holds = false, bool keepsTrails = false)
      : id_(backend),
        species_(backend),
        spareSpecies_(backend),
        position_(backend),
        velocity_(backend),
        force_(backend),
        listedAt_(backend),
        embeddingDerivative_(backend),
        density_(backend),
        energy_(backend),
        virial_(backend),
        densityReceipt_(backend),
        forceReceipt_(backend),
        held_(backend),
        spareHeld_(backend),
        normalStress_(backend),
        shearStress_(backend),
        stressReceipt_(backend),
        trail_(backend),
        spareTrail_(backend),
        holds_(holds),
        keepsTrails_(keepsTrails) {}

  std::size_t owned() const { return owned_; }

  AtomView view() const {
    return {id_.data(),
            species_.data(),
            position_.view(),
            velocity_.view(),
            force_.view(),
            listedAt_.view(),
            embeddingDerivative_.data(),
            density_.data(),
            energy_.data(),
            virial_.data(),
            densityReceipt_.data(),
            forceReceipt_.data(),
            held_.data(),
            normalStress_.view(),
            shearStress_.view(),
            stressReceipt_.data(),
            trail_.data()};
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
    if (holds_) held_.reserve(owned, keep);
    if (holds_) spareHeld_.reserve(owned);
    if (keepsTrails_) trail_.reserve(owned, keep);
    if (keepsTrails_) spareTrail_.reserve(owned);
    position_.reserve(all, keep);
    force_.reserve(all);
    embeddingDerivative_.reserve(all);
    velocity_.reserve(owned, keep);
    listedAt_.reserve(owned, keep);
    for (Buffer<double>* column : {&density_, &energy_, &virial_}) column->reserve(owned);
    densityReceipt_.reserve(owned);
    forceReceipt_.reserve(owned);
    owned_ = owned;
  }

  /// Before each stress pass.
  void makeRoomForStress() {
    normalStress_.reserve(owned_);
    shearStress_.reserve(owned_);
    stressReceipt_.zeroed(owned_);
  }

  /// Receipts speak of places in the arrays, so a sort makes them void.
  void voidReceipts() {
    densityReceipt_.zeroed(owned_);
    forceReceipt_.zeroed(owned_);
  }

  // A sort moves the state into the arrays of the results, which are about to be computed again,
  // and then the two sets trade places. So it needs no memory of its own.

  AtomView sortTarget() const {
    static_assert(sizeof(std::uint64_t) == sizeof(double), "ids take the place of derivatives");
    AtomView target = view();
    target.id = reinterpret_cast<std::uint64_t*>(embeddingDerivative_.data());
    target.species = spareSpecies_.data();
    target.held = spareHeld_.data();
    target.trail = spareTrail_.data();
    target.position = force_.view();
    target.velocity = {density_.data(), energy_.data(), virial_.data()};
    return target;
  }

  void adoptSortTarget(std::size_t owned) {
    id_.swapMemory(embeddingDerivative_);
    species_.swapMemory(spareSpecies_);
    held_.swapMemory(spareHeld_);
    trail_.swapMemory(spareTrail_);
    position_.swapMemory(force_.x, force_.y, force_.z);
    velocity_.swapMemory(density_, energy_, virial_);
    owned_ = owned;
  }

 private:
  Buffer<std::uint64_t> id_;
  Buffer<std::uint8_t> species_, spareSpecies_;
  ColumnBuffers<double> position_, velocity_, force_;
  ColumnBuffers<std::uint32_t> listedAt_;
  Buffer<double> embeddingDerivative_, density_, energy_, virial_;
  Buffer<DensityReceipt> densityReceipt_;
  Buffer<std::uint16_t> forceReceipt_;
  Buffer<std::uint8_t> held_, spareHeld_;
  ColumnBuffers<double> normalStress_, shearStress_;
  Buffer<std::uint16_t> stressReceipt_;
  Buffer<Trail> trail_, spareTrail_;
  bool holds_, keepsTrails_;
  std::size_t owned_ = 0;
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

/// Brings records of chosen atoms to the host, through memory that it keeps from call to call.
template <class Record>
class Collector {
 public:
  explicit Collector(Device& device) : records_(device) {}

  /// `describe(i)` for each i below `count` that is `wanted`, in any order.
  template <Backend B, class Predicate, class Describe>
  std::vector<Record> collect(B& backend, std::size_t count, const Predicate& wanted,
                              const Describe& describe) {
    for (std::size_t found = 0;;) {
      // The first record's place holds the count, so that one copy usually brings back all.
      Record* records = records_.reserve(1 + std::max(found, likely));
      const std::size_t room = records_.capacity() - 1;
      auto* counter = reinterpret_cast<std::uint32_t*>(records);
      backend.zero(records, (1 + likely) * sizeof(Record));
      backend.forEach(count, [=] COMD_SHARED(std::size_t i) {
        if (!wanted(i)) return;
        const std::uint32_t place = B::atomicIncrement(counter);
        if (place < room) records[1 + place] = describe(i);
      });
      std::vector<Record> collected = records_.download(1 + likely);
      found = bitCast<std::array<std::uint32_t, sizeof(Record) / 4>>(collected[0])[0];
      if (found > room) continue;
      if (found > likely) collected = records_.download(1 + found);
      if (room > mostKept) Buffer<Record>(backend).swapMemory(records_);
      collected[0] = collected[found];
      collected.resize(found);
      return collected;
    }
  }

 private:
  static constexpr std::size_t likely = 64;
  static constexpr std::size_t mostKept = 1 << 17;

  Buffer<Record> records_;
};

}  // namespace comd
