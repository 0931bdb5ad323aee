// Brings a rank's own atoms to the host, for audits and files.
#pragma once

#include "backend/collector.hpp"
#include "checks/atom_probe.hpp"
#include "engine/atom_edits.hpp"

namespace comd {

template <Backend B>
class AtomReader {
 public:
  AtomReader(B& backend, const AtomStore& store)
      : backend_(backend),
        store_(store),
        records_(backend),
        states_(backend),
        nearby_(backend),
        regions_(backend) {}

  std::vector<AtomRecord> all(bool withStress) {
    const AtomView atoms = store_.view();
    return describeAll<AtomRecord>([=] COMD_SHARED(std::size_t i) {
      return AtomRecord{atoms.state(i), atoms.result(i, withStress)};
    });
  }
  std::vector<AtomState> states() {
    const AtomView atoms = store_.view();
    return describeAll<AtomState>([=] COMD_SHARED(std::size_t i) { return atoms.state(i); });
  }

  template <class Record, class Describe>
  std::vector<Record> describeAll(const Describe& describe) {
    // A GPU has no room for a second copy of all its atoms.
    const std::size_t batch = std::clamp<std::size_t>(store_.owned() / 16, 1 << 11, 1 << 18);
    std::vector<Record> records(store_.owned());
    Buffer<Record> scratch(backend_);
    for (std::size_t first = 0; first < records.size(); first += batch) {
      const std::size_t length = std::min(batch, records.size() - first);
      Record* part = scratch.reserve(length);
      backend_.forEach(length, [=] COMD_SHARED(std::size_t k) { part[k] = describe(first + k); });
      backend_.copy(&records[first], part, length * sizeof(Record));
    }
    return records;
  }

  /// Unless the step was `measured`, their results hold only the force and any stress.
  std::vector<AtomRecord> in(const Sample& sample, bool measured, bool withStress) {
    const AtomView atoms = store_.view();
    return records_.collect(
        backend_, store_.owned(),
        [=] COMD_SHARED(std::size_t i) { return sample.has(atoms.id[i]); },
        [=] COMD_SHARED(std::size_t i) {
          AtomRecord record;  // nvcc 13.0 crashes if this is one conditional expression
          record.state = atoms.state(i);
          record.result.force = atoms.force[i];
          if (measured) record.result = atoms.result(i);
          if (withStress) record.result.stress = atoms.stress(i);
          return record;
        });
  }

  std::vector<NearbyAtom> near(std::span<const Region> wanted, double distance) {
    const Region* regions = regions_.upload(wanted);
    const std::size_t count = wanted.size();
    const AtomView atoms = store_.view();
    const auto isNear = [=] COMD_SHARED(std::size_t i) {
      const Vec3 position = atoms.position[i];
      for (std::size_t k = 0; k < count; ++k) {
        if (regions[k].isNear(position, distance)) return true;
      }
      return false;
    };
    return nearby_.collect(backend_, store_.owned(), isNear, [=] COMD_SHARED(std::size_t i) {
      return NearbyAtom{atoms.id[i], atoms.position[i], atoms.species[i], atoms.groupsOf(i)};
    });
  }

  std::vector<AtomState> withIds(std::span<const std::uint64_t> sorted) {
    Buffer<std::uint64_t> memory(backend_);
    const IdList ids{memory.upload(sorted), sorted.size()};
    const AtomView atoms = store_.view();
    return states_.collect(
        backend_, store_.owned(), [=] COMD_SHARED(std::size_t i) { return ids.has(atoms.id[i]); },
        [=] COMD_SHARED(std::size_t i) { return atoms.state(i); });
  }

 private:
  B& backend_;
  const AtomStore& store_;
  Collector<AtomRecord> records_;
  Collector<AtomState> states_;
  Collector<NearbyAtom> nearby_;
  Buffer<Region> regions_;
};

}  // namespace comd
