// Who needs which of this rank's atoms as ghosts, and the messages that carry them. One rule covers
// ordinary neighbours, a rank that neighbours itself, thin regions and boxes smaller than the
// cutoff: an atom goes to every periodic image of a region that it lies within reach of.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "domain/cell_grid.hpp"
#include "domain/decomposition.hpp"
#include "parallel/messages.hpp"

namespace comd {

/// The atoms in `region` go to `peer`, moved by `shift`.
struct HaloLink {
  int peer;
  Region region;
  Vec3 shift;
  CellBlock cells;          // that the region overlaps
  std::uint64_t firstCell;  // in a count that runs through all the links
};

/// In order of peer, except that this rank's own links come last.
std::vector<HaloLink> planHaloLinks(const Decomposition& domains, int rank, const CellGrid& grid,
                                    double reach);

/// The messages of one plan. Positions (three numbers an atom) and single numbers both travel by
/// it, each in one round.
class HaloTraffic {
 public:
  /// With `selfThroughMpi`, a rank's own periodic images travel as messages too.
  HaloTraffic(Backend& backend, const Communicator& ranks, bool selfThroughMpi);

  /// `linkStarts` has the place of each link's first atom in the list of all sent, and their
  /// number.
  void plan(const std::vector<HaloLink>& links, const std::vector<std::uint32_t>& linkStarts);

  // Ghosts that come in messages precede those that a rank copies for itself; likewise the sent.
  std::size_t sent() const { return sent_; }
  std::size_t received() const { return received_; }
  std::size_t copied() const { return copied_; }
  Mailbox::Buffers buffers() const { return mailbox_->forKernels; }

  /// After packing. `width` is 1 or 3.
  void begin(int width);
  /// Before unpacking.
  void finish(int width);

 private:
  struct Round {
    std::vector<Message> sends, receives;
    std::unique_ptr<MessageSet> messages;
  };
  Round& round(int width) { return rounds_[width / 3]; }
  void send(Round& round);

  Timers& timers_;
  Communicator ranks_;
  bool selfThroughMpi_;
  std::unique_ptr<Mailbox> mailbox_;
  std::array<Round, 2> rounds_;
  std::size_t sent_ = 0, received_ = 0, copied_ = 0;
};

}  // namespace comd
