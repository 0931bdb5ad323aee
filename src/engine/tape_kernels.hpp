// Plays tapes on a back end. A short tape of a thermostat and a barostat alone travels with the
// launch, to a kernel that knows only their actions and so needs few registers.
#pragma once

#include "engine/engine.hpp"
#include "parts/catalog.hpp"

namespace comd {

struct LeanTape {
  using Actions = LeanActions;
  static constexpr bool hasTerms = false;
  static constexpr std::size_t longest = 96;  // words

  std::array<std::uint64_t, longest> words;
  std::uint32_t length;

  explicit LeanTape(const Tape& tape) : length(tape.view().length) {
    std::copy_n(tape.words().begin(), length, words.begin());
  }
  static bool holds(const Tape& tape) {
    return tape.words().size() <= longest && tape.isWithin(Actions::size);
  }
  COMD_INLINE TapeView view() const { return {words.data(), length}; }
  COMD_INLINE void act(Atom& atom) const {
    play<Actions, hasTerms>(view(), atom, std::array<double, 0>{});
  }
};

struct AnyTape {
  using Actions = FixActions;
  static constexpr bool hasTerms = true;

  TapeView uploaded;

  COMD_INLINE TapeView view() const { return uploaded; }
  COMD_INLINE void act(Atom& atom) const {
    play<Actions, hasTerms>(view(), atom, std::array<double, 0>{});
  }
};

/// The pilot is in the back end's memory.
struct PilotTape {
  ChainPilot* pilot;

  COMD_INLINE void act(Atom& atom) const { pilot->act(atom); }
  /// Once all atoms have been read.
  COMD_INLINE void operator()(const ReadingSums<1>& total) const { pilot->steer(total.value()[0]); }
};

struct ReadForPilot {
  AtomView atoms;
  const ChainPilot* pilot;
  Surroundings around;

  COMD_INLINE void operator()(std::size_t i, ReadingSums<1>& total) const {
    Books none;
    Atom atom(atoms, i, around, none, nullptr);
    total.add({pilot->read(atom)});
  }
};

template <class Kind>
struct ReadTape {
  AtomView atoms;
  Kind tape;
  Surroundings around;
  std::uint32_t group;  // of its reading: no other atom need be loaded

  template <class Total>
  COMD_INLINE void operator()(std::size_t i, Total& total) const {
    if ((atoms.groupsOf(i) & group) == group)
      readAtom<typename Kind::Actions, Kind::hasTerms>(tape.view(), atoms, i, around, total);
  }
};

template <class Kind>
struct PlayTape {
  Kind tape;
  Surroundings around;
  Ending ending;
  std::uint64_t* books;

  COMD_INLINE void operator()(const AtomView& atoms, AtomRun run, std::int64_t /*step*/,
                              StepTally& tally) const {
    Books own{books + run.first / run.count % Books::slots};
    for (std::size_t i = run.first; i < run.first + run.count; ++i) {
      std::array<Push, Push::most> pushes;
      Atom atom(atoms, i, around, own, pushes.data());
      const Vec3 travel = travelOf(atoms, i);
      tape.act(atom);
      ending.store(atom);
      if (ending.moves) noteTravel(atom, travel, tally);
      if (atom.isBeyondFix) tally.report(Fault::beyondFix, atoms, i);
      if (atom.hasJumped)
        tally.report(dot(atom.velocity, atom.velocity) >= 0 ? Fault::jumped : Fault::notFinite,
                     atoms, i);
    }
    own.post();
  }

  /// The place where the lists were built goes along with a box that changes.
  COMD_INLINE void noteTravel(const Atom& atom, Vec3 travel, StepTally& tally) const {
    constexpr double far = 8;  // Å: past any skin, and within the reach of coarse coordinates
    if (ending.reshapes) travel = travel + times(ending.gradient, travel);
    travel = travel + atom.moved;
    if (ending.reshapes) atom.columns.listedAt.set(atom.index, coarsePlace(atom.position - travel));
    const double squared = lesser(dot(travel, travel), far * far) / (coarseStep * coarseStep);
    tally.farthestSquared = greater(tally.farthestSquared, bitsOf(static_cast<float>(squared)));
  }
};

struct SettleTape {
  AtomView atoms;
  PlayTape<AnyTape> play;

  COMD_INLINE void operator()(std::size_t i, StepTally& tally) const {
    play(atoms, {i, 1}, 0, tally);
  }
};

struct AddUpSlots {
  const std::uint64_t* books;
  std::uint64_t* lines;

  COMD_INLINE void operator()(std::size_t k) const {
    if (books[k] != 0) AtomicSum::add(lines[k / Books::slots], books[k]);
  }
};

template <Backend B>
class TapeKernels final : public TapeMachine {
 public:
  TapeKernels(Engine<B>& engine, const EngineCalls& calls)
      : engine_(engine),
        calls_(calls),
        words_(backend_),
        books_(backend_),
        lines_(backend_),
        pilot_(backend_) {
    words_.reserve(1024);  // a GPU takes long to give memory, so none is asked for in a step
    pilot_.reserve(1);
  }

  Numbers sum(const Tape& tape, int width) override {
    const auto timer = backend_.timers.time(Timer::velocity);
    return LeanTape::holds(tape) ? sumOf(LeanTape(tape), tape, width) : second_.sum(tape, width);
  }
  Numbers largest(const Tape& tape) override { return read<ReadingPeaks>(uploaded(tape), tape); }
  Triangle virial() override { return calls_.virial(); }
  TapeReader& secondReader() override { return second_; }

  void sweep(const Tape& tape, const Ending& ending) override {
    if (LeanTape::holds(tape)) return engine_.monitor.sweep(playing(LeanTape(tape), ending));
    engine_.monitor.sweep(playing(uploaded(tape), ending));
  }

  FaultReport settle(const Tape& tape, const Ending& ending) override {
    const AtomStore& store = engine_.state.atoms;
    const SettleTape settle{store.view(), playing(uploaded(tape), ending)};
    return engine_.setup.ranks.merged(reduce<StepTally>(backend_, store.owned(), settle).fault);
  }

  void handOver(const ChainPilot& pilot) override { pilot_.upload({&pilot, 1}); }
  ChainPilot takeBack() override { return pilot_.download(1)[0]; }

  void sweepByPilot([[maybe_unused]] const Ending& ending) override {
    if constexpr (RunsAhead<B>) {
      const AtomStore& store = engine_.state.atoms;
      const PilotTape tape{pilot_.data()};
      {
        const auto timer = backend_.timers.time(Timer::velocity);
        backend_.template reduceThen<ReadingSums<1>>(
            store.owned(), ReadForPilot{store.view(), tape.pilot, around()}, tape,
            engine_.monitor.batch());
      }
      engine_.monitor.sweep(playing(tape, ending));
    }
  }

  void openBooks(std::size_t accounts) override {
    lineCount_ = accounts * Books::linesPerAccount;
    books_.zeroed(lineCount_ * Books::slots);
  }

  std::vector<std::int64_t> takeBooks() override {
    backend_.forEach(lineCount_ * Books::slots,
                     AddUpSlots{books_.data(), lines_.zeroed(lineCount_)});
    books_.zeroed(lineCount_ * Books::slots);
    std::vector<std::uint64_t> lines = lines_.download(lineCount_);
    engine_.setup.ranks.sumInPlace(lines);
    return {lines.begin(), lines.end()};
  }

 private:
  struct SecondReader final : TapeReader {
    explicit SecondReader(TapeKernels& kernels) : kernels(kernels) {}
    Numbers sum(const Tape& tape, int width) override {
      return kernels.sumOf(kernels.uploaded(tape), tape, width);
    }
    Numbers largest(const Tape& tape) override { return kernels.largest(tape); }
    Triangle virial() override { return kernels.virial(); }

    TapeKernels& kernels;
  };

  AnyTape uploaded(const Tape& tape) { return {{words_.upload(tape.words()), tape.view().length}}; }
  Surroundings around() const { return surroundingsIn(engine_.setup, engine_.state.space()); }

  template <class Kind>
  PlayTape<Kind> playing(const Kind& tape, const Ending& ending) const {
    return {tape, around(), ending, books_.data()};
  }

  template <class Kind>
  Numbers sumOf(const Kind& kind, const Tape& tape, int width) {
    return width <= 4 ? read<ReadingSums<4>>(kind, tape)
                      : read<ReadingSums<mostNumbers>>(kind, tape);
  }

  template <class Total, class Kind>
  Numbers read(const Kind& kind, const Tape& tape) {
    const AtomStore& store = engine_.state.atoms;
    const ReadTape<Kind> read{store.view(), kind, around(), tape.last().group};
    const Communicator& ranks = engine_.setup.ranks;
    if constexpr (RunsAhead<B>) {
      return ranks.merged(backend_.template reduceAtOnce<Total>(store.owned(), read)).value();
    } else {
      return ranks.merged(reduce<Total>(backend_, store.owned(), read)).value();
    }
  }

  Engine<B>& engine_;
  B& backend_ = engine_.backend;
  EngineCalls calls_;
  SecondReader second_{*this};
  Buffer<std::uint64_t> words_, books_, lines_;
  std::size_t lineCount_ = 0;
  Buffer<ChainPilot> pilot_;
};

template <Backend B>
std::unique_ptr<TapeMachine> makeTapeMachine(Engine<B>& engine, const EngineCalls& calls) {
  return std::make_unique<TapeKernels<B>>(engine, calls);
}

}  // namespace comd
