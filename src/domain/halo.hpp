// Ghosts: choosing them, and keeping them up to date. Passes over pairs compute forces for own
// atoms only. Site energies hand shares to ghosts as well, and those travel back.
//
// A link is one periodic image of a rank that needs ghosts from here, and a peer is that rank. A
// lane is all the traffic with one peer, and its slots are the buffers of that traffic.
#pragma once

#include <optional>

#include "domain/atom_store.hpp"
#include "domain/halo_payloads.hpp"
#include "domain/halo_plan.hpp"
#include "support/atomics.hpp"

namespace comd {

/// Of `count` items in ascending order of `start`, the last that starts at or before `place`.
template <class Item, class Start>
COMD_INLINE std::uint32_t holderOf(std::uint64_t place, const Item* items, std::uint32_t count,
                                   Start Item::*start) {
  std::uint32_t k = 0;
  for (std::uint32_t end = count; end - k > 1;) {
    const std::uint32_t middle = (k + end) / 2;
    (items[middle].*start <= place ? k : end) = middle;
  }
  return k;
}

/// Finds the atoms that each link wants, a cell at a time.
struct GhostSearch {
  const HaloLink* links;
  std::uint32_t linkCount;
  CellBlock allCells;
  const std::uint32_t* cellStarts;
  TripleArrays<double> position;

  /// Counts those of one cell of one link, and lists them too if there is a `list`.
  COMD_INLINE std::uint32_t operator()(std::uint64_t item, GhostSource* list) const {
    const std::uint32_t k = holderOf(item, links, linkCount, &HaloLink::firstCell);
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

/// Stands for a small task that one thread of a halo's kernel does on the side, to save it a
/// launch.
struct NoSideTask {
  COMD_INLINE void operator()() const {}
};

template <class SideTask, class Body>
struct SideTaskFirst {
  static constexpr std::size_t warp = 32;  // whose other lanes would only wait for the side task
  SideTask sideTask;
  Body body;

  COMD_INLINE void operator()(std::size_t item) const {
    if (item >= warp) body(item - warp);
    if (item == 0) sideTask();
  }
};

template <Backend B>
class Halo {
 public:
  /// There is a `transport` wherever there are peers.
  Halo(B& backend, AtomStore& store, const Communicator& ranks, bool selfAsPeer,
       HaloTransport* transport)
      : backend_(backend),
        store_(store),
        transport_(transport),
        traffic_(ranks, selfAsPeer),
        links_(backend),
        shifts_(backend),
        lanes_(backend),
        offsets_(backend),
        linkStarts_(backend),
        sources_(backend) {}

  std::size_t ghosts() const { return traffic_.received + traffic_.copied; }
  bool hasPeers() const { return traffic_.hasPeers(); }

  /// Chooses the ghosts among atoms that are sorted by cell, and makes room for those to come.
  void choose(const std::vector<HaloLink>& plan, const CellGrid& grid,
              const std::uint32_t* cellStarts, bool sharesReturn) {
    const std::size_t linkCount = plan.size();
    const std::uint64_t items =
        plan.empty() ? 0 : plan.back().firstCell + plan.back().cells.count();
    const HaloLink* links = links_.upload(plan_ = plan);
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
    const std::vector<std::uint32_t> starts = linkStarts_.download(linkCount + 1);
    {
      std::optional<Timers::Scope> timer;
      if (hasPeers()) {
        backend_.timers.count(Timer::commHalo);
        timer.emplace(backend_.timers, Timer::commHalo);
      }
      traffic_.plan(plan, starts, transport_, sharesReturn);
    }
    lanes_.upload(traffic_.lanes);

    GhostSource* sources = sources_.reserve(traffic_.sent + traffic_.copied);
    backend_.forEach(items,
                     [=] COMD_SHARED(std::size_t item) { search(item, sources + offsets[item]); });
    store_.resize(store_.owned(), ghosts());
  }

  /// Right after `choose`, where there are no peers. They then follow the box too.
  OwnImages ownImages() {
    std::vector<Vec3> shifts;
    shifts.reserve(plan_.size());
    for (const HaloLink& link : plan_) shifts.push_back(link.shift);
    return {sources_.data(), shifts_.upload(shifts)};
  }

  /// The same ghosts, in a box of another shape.
  void follow(const Box& box) {
    HaloLink* links = links_.data();
    Vec3* shifts = shifts_.reserve(plan_.size());
    backend_.forEach(plan_.size(), [=] COMD_SHARED(std::size_t k) {
      shifts[k] = links[k].shift = box.shiftOf(links[k].image);
    });
  }

  /// Updates this rank's own periodic images, and starts the messages to the others.
  template <class Payload, class SideTask = NoSideTask>
  void begin(const Payload& payload, const SideTask& sideTask = {}) {
    const GhostSource* sources = sources_.data();
    const HaloLink* links = links_.data();
    const HaloLane* lanes = lanes_.data();
    const std::size_t sent = traffic_.sent;
    const std::size_t firstCopy = store_.owned() + traffic_.received;
    const int side = side_ = hasPeers() ? transport_->turn() % 2 : 0;
    forEachWith(sideTask, sent + traffic_.copied, [=] COMD_SHARED(std::size_t k) {
      const GhostSource source = sources[k];
      const HaloLink& link = links[source.link];
      std::array<double, Payload::width> numbers;
      for (int n = 0; n < Payload::width; ++n)
        numbers[n] = payload.load(source.atom, n, link.shift);
      if (k < sent) {
        const HaloLane& lane = lanes[link.lane];
        double* first = lane.slots.outgoing[side] + (k - lane.firstSent);
        const std::size_t room = lane.room.sent;
        for (int n = 0; n < Payload::width; ++n) first[n * room] = numbers[n];
      } else {
        for (int n = 0; n < Payload::width; ++n)
          payload.store(firstCopy + (k - sent), n, numbers[n]);
      }
    });
    if (hasPeers()) transport_->begin(Payload::width);
  }

  /// Only where there are peers.
  template <class Payload, class SideTask = NoSideTask>
  void finish(const Payload& payload, const SideTask& sideTask = {}) {
    transport_->finish(Payload::width);
    const HaloLane* lanes = lanes_.data();
    const auto laneCount = static_cast<std::uint32_t>(traffic_.lanes.size());
    const std::size_t firstGhost = store_.owned();
    const int side = side_;
    forEachWith(sideTask, traffic_.received, [=] COMD_SHARED(std::size_t k) {
      const HaloLane& lane = lanes[holderOf(k, lanes, laneCount, &HaloLane::firstReceived)];
      const double* first = lane.slots.incoming[side] + (k - lane.firstReceived);
      std::array<double, Payload::width> numbers;
      for (int n = 0; n < Payload::width; ++n) numbers[n] = first[n * lane.room.received];
      for (int n = 0; n < Payload::width; ++n) payload.store(firstGhost + k, n, numbers[n]);
    });
  }

  template <class Payload>
  void exchange(const Payload& payload) {
    begin(payload);
    if (hasPeers()) finish(payload);
  }
  void exchange(Column column) {
    forEachPayload(column, store_.view(), [&](const auto& payload) { exchange(payload); });
  }

  /// Adds three components of the ghosts' sums, from `first` on, to those of their atoms. They go
  /// the other way through the same slots.
  void sendBack(const ShareSums& sums, int first) {
    constexpr int width = HaloTransport::widest;
    const GhostSource* sources = sources_.data();
    const HaloLink* links = links_.data();
    const HaloLane* lanes = lanes_.data();
    const auto laneCount = static_cast<std::uint32_t>(traffic_.lanes.size());
    const std::size_t firstGhost = store_.owned(), received = traffic_.received,
                      sent = traffic_.sent;
    const int side = hasPeers() ? transport_->turn() % 2 : 0;
    backend_.forEach(ghosts(), [=] COMD_SHARED(std::size_t k) {
      for (int n = 0; n < width; ++n) {
        const std::uint64_t sum = sums.at(first + n, firstGhost + k);
        if (k < received) {
          const HaloLane& lane = lanes[holderOf(k, lanes, laneCount, &HaloLane::firstReceived)];
          lane.slots.outgoing[side][k - lane.firstReceived + n * lane.room.sent] =
              doubleFromBits(sum);
        } else if (sum != 0) {
          AtomicSum::add(sums.at(first + n, sources[sent + k - received].atom), sum);
        }
      }
    });
    if (!hasPeers()) return;
    transport_->begin(width);
    transport_->finish(width);
    backend_.forEach(sent, [=] COMD_SHARED(std::size_t k) {
      const HaloLane& lane = lanes[links[sources[k].link].lane];
      for (int n = 0; n < width; ++n) {
        const double bits = lane.slots.incoming[side][k - lane.firstSent + n * lane.room.received];
        AtomicSum::add(sums.at(first + n, sources[k].atom), bitsOf(bits));
      }
    });
  }

 private:
  template <class SideTask, class Body>
  void forEachWith(const SideTask& sideTask, std::size_t count, const Body& body) {
    if constexpr (std::is_same_v<SideTask, NoSideTask>) {
      backend_.forEach(count, body);
    } else {
      backend_.forEach(count + SideTaskFirst<SideTask, Body>::warp,
                       SideTaskFirst<SideTask, Body>{sideTask, body});
    }
  }

  B& backend_;
  AtomStore& store_;
  HaloTransport* transport_;
  HaloTraffic traffic_;
  int side_ = 0;  // of the slots, in the exchange that is under way
  std::vector<HaloLink> plan_;
  Buffer<HaloLink> links_;  // the same
  Buffer<Vec3> shifts_;
  Buffer<HaloLane> lanes_;
  Buffer<std::uint32_t> offsets_, linkStarts_;
  Buffer<GhostSource> sources_;
};

}  // namespace comd
