// The gauges, on any back end. parts/gauges.hpp says what they do.
#pragma once

#include "backend/collector.hpp"
#include "backend/placed_evaluator.hpp"
#include "engine/cell_neighbors.hpp"
#include "engine/engine.hpp"
#include "parts/catalog.hpp"

namespace comd {

/// What each of these kernels starts from.
struct Chosen {
  AtomView atoms;
  Surroundings around;
  const Entry* entry;
  Draw draw;
  double* table;
  int width;

  template <class Work>
  COMD_INLINE auto withAtom(std::size_t i, const Work& work) const {
    Books none;
    return work(Atom(atoms, i, around, none, nullptr));
  }
  COMD_INLINE bool operator()(std::size_t i) const {
    return draw.has(atoms.id[i]) &&
           withAtom(i, [&](const Atom& atom) { return entry->selects(atom); });
  }
  COMD_INLINE double* rowOf(std::size_t i) const { return table + i * width; }
};

struct FillTable {
  Chosen chosen;
  Neighborhood neighborhood;

  COMD_INLINE void operator()(std::size_t i) const {
    Numbers numbers{};
    if (chosen(i)) {
      numbers = chosen.withAtom(i, [&](const Atom& atom) {
        return gauge<AllActions>(*chosen.entry, atom, CellNeighbors(atom, neighborhood));
      });
    }
    for (int k = 0; k < chosen.width; ++k) chosen.rowOf(i)[k] = numbers[k];
  }
};

/// The terms of all neighbours must add up to the force that the passes have left, or it gives NaN.
template <class Potential>
struct FillForces {
  Chosen chosen;
  Neighborhood neighborhood;
  ForcePass<Potential, false> pass;
  double radius;

  COMD_INLINE void operator()(std::size_t i) const {
    const Vec3 force =
        chosen(i) ? chosen.withAtom(i, [&](const Atom& atom) { return on(atom); }) : Vec3{};
    for (int axis = 0; axis < 3; ++axis) chosen.rowOf(i)[axis] = force[axis];
  }

  COMD_INLINE Vec3 on(const Atom& atom) const {
    using Sums = Triple<WordOf<typename Potential::Real>>;
    const DirectReader<decltype(pass.table())> reader{pass.table()};
    const auto mine = siteOf(pass, atom.columns, atom.index);
    const CellNeighbors neighbors(atom, neighborhood);
    Sums all, some;
    neighbors.forEach(radius, [&](std::uint32_t j, const Vec3& /*separation*/) {
      const auto pair = makePair(mine, siteOf(pass, atom.columns, j));
      if (pair.squared > pass.potential.cutoffSquared) return;
      const auto terms = pass.terms(pair, pass.potential.locate(pair.squared), true, reader).mine;
      all = all + Sums{terms[1], terms[2], terms[3]};
      if (neighbors.passesFilter(j)) some = some + Sums{terms[1], terms[2], terms[3]};
    });
    Vec3 force;
    for (int axis = 0; axis < 3; ++axis) {
      const bool agrees = pass.force.value(all[axis]) == atom.pairForce[axis];
      force[axis] = agrees ? pass.force.value(some[axis]) : NAN;
    }
    return force;
  }
};

struct MarkPartners {
  Chosen chosen;
  Neighborhood neighborhood;
  std::uint8_t* marks;

  COMD_INLINE void operator()(std::size_t i) const {
    marks[i] = neighborhood.passes(chosen.atoms, i, chosen.around.space) ? 1 : 0;
  }
};

/// The same for site energies, whose pass has run again.
struct FillShares {
  Chosen chosen;
  ShareCollector shares;

  COMD_INLINE void operator()(std::size_t i) const {
    const Vec3 all = shares.total(0, i), some = shares.total(3, i);
    const bool isChosen = chosen(i);
    for (int axis = 0; axis < 3; ++axis)
      chosen.rowOf(i)[axis] = !isChosen                                  ? 0
                              : all[axis] == chosen.atoms.force[i][axis] ? some[axis]
                                                                         : NAN;
  }
};

struct Summarize {
  Chosen chosen;
  int column;

  COMD_INLINE void operator()(std::size_t i, Summary& summary) const {
    if (chosen(i)) summary.add(chosen.rowOf(i)[column]);
  }
};

struct AddToSlice {
  Chosen chosen;
  Slices slices;
  int columns;
  WideSum* sums;

  COMD_INLINE void operator()(std::size_t i) const {
    if (!chosen(i)) return;
    const Vec3 place = chosen.around.space.placeOf(chosen.atoms.position[i]);
    WideSum* own = sums + slices.of(place) * (1 + columns);
    WideSum(1).addTo<AtomicSum>(own[0]);
    for (int k = 0; k < columns; ++k) WideSum(chosen.rowOf(i)[k]).addTo<AtomicSum>(own[1 + k]);
  }
};

template <Backend B>
class GaugeKernels final : public Gauges {
 public:
  GaugeKernels(Engine<B>& engine, const EngineCalls& calls)
      : engine_(engine),
        calls_(calls),
        words_(backend_),
        histogram_(backend_),
        table_(backend_),
        slices_(backend_),
        values_(backend_),
        records_(backend_) {}

  std::vector<std::uint64_t> tabulate(const Tape& tape, int width, int bins) override {
    columns_ = width;
    const Chosen atoms = chosen(tape);
    backend_.forEach(owned(), FillTable{atoms, neighborhood(tape, bins)});
    if (bins == 0) return {};
    std::vector<std::uint64_t> histogram = histogram_.download(bins);
    ranks().sumInPlace(histogram);
    return histogram;
  }

  void tabulateForces(const Tape& tape) override {
    const Potential& potential = engine_.setup.potential;
    columns_ = 3;
    if (potential.hasSiteEnergies()) return tabulateShares(tape);
    for (const DeclaredPass& pass : potential.passes) calls_.refresh(pass.ghostsNeed);
    const Chosen atoms = chosen(tape);
    std::visit(
        [&]<class P>(const P& evaluator) {
          const ForcePass<P, false> pass{evaluator, {engine_.state.wide}};
          backend_.forEach(
              owned(), FillForces<P>{atoms, neighborhood(tape, 0), pass, potential.cutoff + 1e-3});
        },
        evaluator_.of(potential, engine_.setup.settings.precision));
  }

  Summary summarize(const Tape& tape, int column) override {
    return ranks().merged(reduce<Summary>(backend_, owned(), Summarize{chosen(tape), column}));
  }

  std::vector<WideSum> sumInSlices(const Tape& tape, const Slices& slices) override {
    const std::size_t count = std::size_t(slices.count) * (1 + columns_);
    backend_.forEach(owned(), AddToSlice{chosen(tape), slices, columns_, slices_.zeroed(count)});
    return sumOverRanks(slices_.download(count), ranks());
  }

  std::vector<AtomValues> values(const Tape& tape) override {
    const Chosen atoms = chosen(tape);
    return values_.collect(backend_, owned(), atoms, [=] COMD_SHARED(std::size_t i) {
      AtomValues found{atoms.atoms.id[i], {}};
      for (int k = 0; k < atoms.width; ++k) found.values[k] = atoms.rowOf(i)[k];
      return found;
    });
  }

  std::vector<AtomRecord> atoms(const Tape& tape) override {
    const AtomView view = engine_.state.atoms.view();
    const bool withStress = engine_.forces.hasStress();
    return records_.collect(backend_, owned(), chosen(tape), [=] COMD_SHARED(std::size_t i) {
      return AtomRecord{view.state(i), view.result(i, withStress)};
    });
  }

  void remember(int slot, double share) override {
    const AtomView view = engine_.state.atoms.view();
    const double* table = table_.data();
    const int width = columns_;
    backend_.forEach(owned(), [=] COMD_SHARED(std::size_t i) {
      rememberValues(view, i, table + i * width, width, slot, share);
    });
  }

  void mark(const Tape& tape, std::uint32_t bit) override {
    const Chosen atoms = chosen(tape);
    backend_.forEach(owned(), [=] COMD_SHARED(std::size_t i) {
      atoms.atoms.groups[i] = (atoms.atoms.groups[i] & ~bit) | (atoms(i) ? bit : 0);
    });
    calls_.refresh(Column::groups);
  }

  void computeStresses() override { calls_.virial(); }

 private:
  std::size_t owned() const { return engine_.state.atoms.owned(); }
  const Communicator& ranks() const { return engine_.setup.ranks; }

  void tabulateShares(const Tape& tape) {
    const Chosen atoms = chosen(tape);
    const std::size_t withGhosts = owned() + engine_.lists.halo.ghosts();
    std::uint8_t* marks = marks_.reserve(withGhosts + 1);
    backend_.forEach(withGhosts, MarkPartners{atoms, neighborhood(tape, 0), marks});
    backend_.forEach(owned(), FillShares{atoms, engine_.forces.forcesFrom(marks)});
  }

  Chosen chosen(const Tape& tape) {
    const int width = std::max(columns_, 1);
    return {engine_.state.atoms.view(),
            surroundingsIn(engine_.setup, engine_.state.space()),
            reinterpret_cast<const Entry*>(words_.upload(tape.words())),
            draw,
            table_.reserveZeroed(owned() * width),
            width};
  }

  /// After `chosen`, which has uploaded the tape.
  Neighborhood neighborhood(const Tape& tape, int bins) {
    calls_.refresh(Column::position);
    return {calls_.cells(),
            reinterpret_cast<const Entry*>(words_.data() + tape.view().begin()->length),
            engine_.setup.potential.elements.size() > 1, histogram_.zeroed(std::max(bins, 1))};
  }

  Engine<B>& engine_;
  B& backend_ = engine_.backend;
  EngineCalls calls_;
  Buffer<std::uint64_t> words_, histogram_;
  Buffer<double> table_;
  int columns_ = 0;
  Buffer<std::uint8_t> marks_{backend_};
  Buffer<WideSum> slices_;
  Collector<AtomValues> values_;
  Collector<AtomRecord> records_;
  PlacedEvaluator<Evaluator> evaluator_{backend_, &Potential::makeEvaluator};
};

template <Backend B>
std::unique_ptr<Gauges> makeGauges(Engine<B>& engine, const EngineCalls& calls) {
  return std::make_unique<GaugeKernels<B>>(engine, calls);
}

}  // namespace comd
