// Ghosts: choosing them, and keeping them up to date. Forces are computed for own atoms only, so
// nothing ever travels back.
#pragma once

#include "domain/atom_store.hpp"
#include "domain/halo_plan.hpp"

namespace comd {

// What can travel: `width` numbers for each atom.

struct PositionPayload {
  static constexpr int width = 3;
  COMD_INLINE static Vec3 load(const AtomView& atoms, std::size_t i, const Vec3& shift) {
    return atoms.position[i] + shift;
  }
  COMD_INLINE static void store(const AtomView& atoms, std::size_t i, const Vec3& payload) {
    atoms.position.set(i, payload);
  }
};

struct DerivativePayload {
  static constexpr int width = 1;
  COMD_INLINE static double load(const AtomView& atoms, std::size_t i, const Vec3& /*shift*/) {
    return atoms.embeddingDerivative[i];
  }
  COMD_INLINE static void store(const AtomView& atoms, std::size_t i, double payload) {
    atoms.embeddingDerivative[i] = payload;
  }
};

struct SpeciesPayload {
  static constexpr int width = 1;
  COMD_INLINE static double load(const AtomView& atoms, std::size_t i, const Vec3& /*shift*/) {
    return atoms.species[i];
  }
  COMD_INLINE static void store(const AtomView& atoms, std::size_t i, double payload) {
    atoms.species[i] = static_cast<std::uint8_t>(payload);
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

template <Backend B>
class Halo {
 public:
  Halo(B& backend, AtomStore& store, const Communicator& ranks, bool selfAsPeer)
      : backend_(backend),
        store_(store),
        ranks_(ranks),
        selfAsPeer_(selfAsPeer),
        transport_(backend.makeHaloTransport(ranks)),
        links_(backend),
        offsets_(backend),
        linkStarts_(backend),
        sources_(backend) {}

  std::size_t ghosts() const { return traffic_.received + traffic_.copied; }
  bool hasMessages() const { return traffic_.sent + traffic_.received > 0; }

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
    backend_.forEach(items + 1, [=] COMD_SHARED(std::size_t item) {
      offsets[item] = item < items ? search(item, nullptr) : 0;
    });
    backend_.exclusiveScan(offsets, items + 1);
    std::uint32_t* linkStarts = linkStarts_.reserve(linkCount + 1);
    backend_.forEach(linkCount + 1, [=] COMD_SHARED(std::size_t k) {
      linkStarts[k] = offsets[k < linkCount ? links[k].firstCell : items];
    });
    traffic_ = HaloTraffic(plan, linkStarts_.download(linkCount + 1), ranks_.rank(), selfAsPeer_);
    if (!traffic_.peers.empty()) {
      const auto timer = backend_.timers.time(Timer::commHalo);
      traffic_.tradeCounts(ranks_);
      buffers_ = transport_->plan(traffic_.peers);
    }

    GhostSource* sources = sources_.reserve(traffic_.sent + traffic_.copied);
    backend_.forEach(items,
                     [=] COMD_SHARED(std::size_t item) { search(item, sources + offsets[item]); });
    store_.resize(store_.owned(), ghosts());
  }

  /// Updates this rank's own periodic images, and starts the messages to the others.
  template <class Payload>
  void begin() {
    const AtomView atoms = store_.view();
    const GhostSource* sources = sources_.data();
    const HaloLink* links = links_.data();
    auto* outgoing = payloadIn<Payload>(buffers_.outgoing);
    const std::size_t sent = traffic_.sent;
    const std::size_t firstCopy = store_.owned() + traffic_.received;
    backend_.forEach(sent + traffic_.copied, [=] COMD_SHARED(std::size_t k) {
      const auto payload = Payload::load(atoms, sources[k].atom, links[sources[k].link].shift);
      if (k < sent) {
        outgoing[k] = payload;
      } else {
        Payload::store(atoms, firstCopy + (k - sent), payload);
      }
    });
    if (hasMessages()) transport_->begin(Payload::width);
  }

  template <class Payload>
  void finish() {
    if (!hasMessages()) return;
    transport_->finish(Payload::width);
    const AtomView atoms = store_.view();
    const auto* incoming = payloadIn<Payload>(buffers_.incoming);
    const std::size_t firstGhost = store_.owned();
    backend_.forEach(traffic_.received, [=] COMD_SHARED(std::size_t k) {
      Payload::store(atoms, firstGhost + k, incoming[k]);
    });
  }

  template <class Payload>
  void exchange() {
    begin<Payload>();
    finish<Payload>();
  }

 private:
  template <class Payload>
  static auto* payloadIn(double* numbers) {
    static_assert(sizeof(Vec3) == HaloTransport::widest * sizeof(double));
    return reinterpret_cast<std::conditional_t<Payload::width == 3, Vec3, double>*>(numbers);
  }

  B& backend_;
  AtomStore& store_;
  Communicator ranks_;
  bool selfAsPeer_;
  std::unique_ptr<HaloTransport> transport_;
  HaloTraffic traffic_;
  HaloTransport::Buffers buffers_;
  Buffer<HaloLink> links_;
  Buffer<std::uint32_t> offsets_, linkStarts_;
  Buffer<GhostSource> sources_;
};

}  // namespace comd
