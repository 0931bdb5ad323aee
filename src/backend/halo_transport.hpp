// How ghosts' numbers get from one rank's memory to another's. domain/halo.hpp decides what is
// sent, and packs and unpacks it.
//
// Each peer has a slot in either direction, with room for more atoms than it needs, so that a plan
// outlasts most rebuilds. A slot holds the first number of every atom, then the second, and so on:
//
//   | x x x x x x . . | y y y y y y . . | z z z z z z . . |      F' fills only the first third
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace comd {

/// A rank that this one trades ghosts with, and the atoms that its slots have room for.
struct HaloPeer {
  int rank;
  std::uint64_t sent = 0, received = 0;

  bool operator==(const HaloPeer&) const = default;
};

/// Where kernels pack for one peer, and unpack from it: on even turns, and on odd ones. A transport
/// that writes into another rank's memory needs both, since that rank may still be reading the
/// last.
struct HaloSlots {
  std::array<double*, 2> outgoing;
  std::array<const double*, 2> incoming;

  bool operator==(const HaloSlots&) const = default;
};

/// A few bytes that go from every rank to every rank, along with a halo. In the back end's memory.
struct Piggyback {
  static constexpr std::size_t bytes = 96;

  std::byte* const* outlets = nullptr;  // this rank writes its bytes to each
  int outletCount = 0;
  const std::byte* inbox = nullptr;  // after `finish`, those of all ranks
  int ranks = 0;
};

/// How far ahead of the back end the host may queue its steps.
enum class RunAhead {
  none,     // the host has a part to play in each
  oneStep,  // the back end judges a step by itself, but the host must see each one
  queued,   // it may queue many
  replayed  // it may also record a few, and play them over and over
};

/// What a rank finds when another one has met the real error.
struct HaloIsLate : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class HaloTransport {
 public:
  /// The most numbers that travel for one atom: its position.
  static constexpr int widest = 3;
  /// After so many exchanges, a transport asks the very same of the back end again.
  static constexpr int period = 4;
  /// For an exchange of the trial at start-up, which takes milliseconds if it works at all.
  static constexpr int trialSeconds = 10;

  virtual ~HaloTransport() = default;

  /// At each rebuild of the lists, on all ranks, with no exchange under way. By peer.
  virtual std::vector<HaloSlots> plan(const std::vector<HaloPeer>& peers) = 0;
  /// Of the next exchange, from 0 up to `period`.
  virtual int turn() const { return 0; }
  /// After the packing has been asked for. `width` is the numbers for each atom, 1 or `widest`.
  virtual void begin(int width) = 0;
  /// Work that is asked for after this finds the incoming slots full.
  virtual void finish(int width) = 0;

  /// In the trial, after `finish`. Throws HaloIsLate unless the back end gets past that in time.
  virtual void awaitTrial() {}
  /// After the trial has failed on any rank: frees the back end from waiting for the others.
  virtual void abandon() {}

  /// With none, the interior tiles are computed while the host passes the messages on.
  virtual RunAhead runAhead() const { return RunAhead::none; }
  /// Only if the host may run ahead. Makes the next exchange carry a piggyback.
  virtual Piggyback attachPiggyback() { return {}; }
};

}  // namespace comd
