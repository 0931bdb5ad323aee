// Ghosts: choosing them, and keeping them up to date. Forces are computed for own atoms only, so
// nothing ever travels back.
#pragma once

#include "domain/atom_store.hpp"
#include "domain/halo_plan.hpp"

namespace comd {

// What can travel: `width` numbers for each atom.

struct PositionCargo {
  static constexpr int width = 3;
  COMD_INLINE static Vec3 load(const AtomView& atoms, std::size_t i, const Vec3& shift) {
    return atoms.position[i] + shift;
  }
  COMD_INLINE static void store(const AtomView& atoms, std::size_t i, const Vec3& cargo) {
    atoms.position.set(i, cargo);
  }
};

struct SlopeCargo {
  static constexpr int width = 1;
  COMD_INLINE static double load(const AtomView& atoms, std::size_t i, const Vec3& /*shift*/) {
    return atoms.slope[i];
  }
  COMD_INLINE static void store(const AtomView& atoms, std::size_t i, double cargo) {
    atoms.slope[i] = cargo;
  }
};

struct SpeciesCargo {
  static constexpr int width = 1;
  COMD_INLINE static double load(const AtomView& atoms, std::size_t i, const Vec3& /*shift*/) {
    return atoms.species[i];
  }
  COMD_INLINE static void store(const AtomView& atoms, std::size_t i, double cargo) {
    atoms.species[i] = static_cast<std::uint8_t>(cargo);
  }
};

struct GhostSource {
  std::uint32_t atom, link;
};

/// Finds the atoms that each link wants, a cell at a time.
struct GhostSearch {
  const HaloLink* links;
  std::uint32_t linkCount;
  CellBlock allCells;
  const std::uint32_t* cellStarts;
  Columns<double> position;

  /// Counts those of one cell of one link, and lists them too if there is a `list`.
  COMD_INLINE std::uint32_t operator()(std::uint64_t item, GhostSource* list) const {
    std::uint32_t k = 0;
    for (std::uint32_t end = linkCount; end - k > 1;) {
      const std::uint32_t middle = (k + end) / 2;
      (links[middle].firstCell <= item ? k : end) = middle;
    }
    const HaloLink& link = links[k];
    const std::uint32_t cell = allCells.index(link.cells.cell(item - link.firstCell));
    std::uint32_t found = 0;
    for (std::uint32_t i = cellStarts[cell]; i < cellStarts[cell + 1]; ++i) {
      if (!link.region.contains(position[i])) continue;
      if (list != nullptr) list[found] = {i, k};
      ++found;
    }
    return found;
  }
};

template <class Machine>
class Halo {
 public:
  Halo(Machine& machine, AtomStore& store, const Communicator& ranks, bool selfThroughMpi)
      : machine_(machine),
        store_(store),
        traffic_(machine, ranks, selfThroughMpi),
        links_(machine),
        offsets_(machine),
        linkStarts_(machine),
        sources_(machine) {}

  std::size_t ghosts() const { return traffic_.received() + traffic_.copied(); }
  bool hasMessages() const { return traffic_.sent() + traffic_.received() > 0; }

  /// Chooses the ghosts among atoms that are sorted by cell, and makes room for those to come.
  void choose(const std::vector<HaloLink>& plan, const CellGrid& grid,
              const std::uint32_t* cellStarts) {
    const std::size_t linkCount = plan.size();
    const std::uint64_t items =
        plan.empty() ? 0 : plan.back().firstCell + plan.back().cells.count();
    const HaloLink* links = links_.upload(plan);
    GhostSearch search{links, static_cast<std::uint32_t>(linkCount), grid.all(), cellStarts,
                       store_.view().position};

    std::uint32_t* offsets = offsets_.reserve(items + 1);
    machine_.forEach(items + 1, [=] COMD_SHARED(std::size_t item) {
      offsets[item] = item < items ? search(item, nullptr) : 0;
    });
    machine_.exclusiveScan(offsets, items + 1);
    std::uint32_t* linkStarts = linkStarts_.reserve(linkCount + 1);
    machine_.forEach(linkCount + 1, [=] COMD_SHARED(std::size_t k) {
      linkStarts[k] = offsets[k < linkCount ? links[k].firstCell : items];
    });
    traffic_.plan(plan, linkStarts_.download(linkCount + 1));

    GhostSource* sources = sources_.reserve(traffic_.sent() + traffic_.copied());
    machine_.forEach(items,
                     [=] COMD_SHARED(std::size_t item) { search(item, sources + offsets[item]); });
    store_.resize(store_.owned(), ghosts());
  }

  /// Updates this rank's own periodic images, and starts the messages to the others.
  template <class Cargo>
  void begin() {
    const AtomView atoms = store_.view();
    const GhostSource* sources = sources_.data();
    const HaloLink* links = links_.data();
    auto* outgoing = cargoIn<Cargo>(traffic_.buffers().outgoing);
    const std::size_t sent = traffic_.sent();
    const std::size_t firstCopy = store_.owned() + traffic_.received();
    machine_.forEach(sent + traffic_.copied(), [=] COMD_SHARED(std::size_t k) {
      const auto cargo = Cargo::load(atoms, sources[k].atom, links[sources[k].link].shift);
      if (k < sent) {
        outgoing[k] = cargo;
      } else {
        Cargo::store(atoms, firstCopy + (k - sent), cargo);
      }
    });
    traffic_.begin(Cargo::width);
  }

  template <class Cargo>
  void finish() {
    traffic_.finish(Cargo::width);
    const AtomView atoms = store_.view();
    const auto* incoming = cargoIn<Cargo>(traffic_.buffers().incoming);
    const std::size_t firstGhost = store_.owned();
    machine_.forEach(traffic_.received(), [=] COMD_SHARED(std::size_t k) {
      Cargo::store(atoms, firstGhost + k, incoming[k]);
    });
  }

  template <class Cargo>
  void exchange() {
    begin<Cargo>();
    finish<Cargo>();
  }

 private:
  template <class Cargo>
  static auto* cargoIn(double* numbers) {
    return reinterpret_cast<std::conditional_t<Cargo::width == 3, Vec3, double>*>(numbers);
  }

  Machine& machine_;
  AtomStore& store_;
  HaloTraffic traffic_;
  Buffer<HaloLink> links_;
  Buffer<std::uint32_t> offsets_, linkStarts_;
  Buffer<GhostSource> sources_;
};

}  // namespace comd
