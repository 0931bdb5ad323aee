// An atom's EAM energy during a trial. Its sums are integers, so a visit only adds to them what the
// search has noted.
#pragma once

#include "engine/trials/scene.hpp"
#include "physics/passes.hpp"

namespace comd {

/// An atom's ρ and Σφ as DensityPass has them, but always in 64 bits.
struct EamSums {
  static constexpr std::uint64_t beyond = 1ULL << 56;  // stands for a term that is out of range

  std::uint64_t density = 0, energy = 0;

  COMD_INLINE void add(const EamSums& other, std::uint64_t mask = ~0ULL) {
    density += other.density & mask;
    energy += other.energy & mask;
  }
  COMD_INLINE EamSums operator-(const EamSums& other) const {
    return {density - other.density, energy - other.energy};
  }
};

/// What each visit adds to an atom's sums. An atom that is marked has sums as either species, and
/// its visit to itself brings the whole of the new ones.
struct EamNotes {
  struct Sums {
    EamSums unchanged, changed;
    bool isMarked;
  };

  EamSums *toUnchanged, *toChanged;  // by record
  EamSums* beforeDraw;               // by atom

  COMD_INLINE void clear(std::uint32_t record) const {
    toUnchanged[record] = toChanged[record] = {};
  }
  /// Several threads add up a site's visit to itself.
  COMD_INLINE void share(std::uint32_t own, const Sums& part) const {
    AtomicSum::add(toChanged[own].density, part.changed.density);
    AtomicSum::add(toChanged[own].energy, part.changed.energy);
  }
  COMD_INLINE Sums start(std::size_t i, Mark mark) const { return {beforeDraw[i], {}, bool(mark)}; }
  COMD_INLINE void addTo(Sums& sums, std::uint32_t record, std::uint64_t mask) const {
    sums.unchanged.add(toUnchanged[record], mask);
    if (sums.isMarked) sums.changed.add(toChanged[record], mask);
  }
  COMD_INLINE void finish(std::size_t i, const Sums& sums, bool hasChanged) const {
    beforeDraw[i] = hasChanged ? sums.changed : sums.unchanged;
  }
};

template <class Potential>
struct EamEnergies {
  using Real = typename Potential::Real;
  using Word = WordOf<Real>;

  struct Notes : EamNotes {
    DensityPass<Potential, true> pass;

    /// Notes what the change of j does to the neighbours in `count` records, and adds those pairs
    /// to its `own` new sums. A CPU finds a batch of their distances at once, in vectors.
    template <int Batch>
    COMD_INLINE void take(const TrialScene& scene, std::uint32_t j, const std::uint32_t* neighbors,
                          std::uint32_t first, int count, Sums& own) const {
      const AtomView& atoms = scene.atoms;
      const Site<Real> site = siteOf(pass, atoms, j);
      const Real newTag = tagOf(scene.marks[j]);
      std::array<Real, Batch> squared, inverse, fraction;
      std::array<int, Batch> interval;
      for (int k = 0; k < Batch; ++k)
        squared[k] =
            makePair(site, siteOf(pass, atoms, neighbors[first + lesser(k, count - 1)])).squared;
      for (int k = 0; k < Batch; ++k) {
        const Radial<Real> r = pass.potential.locate(squared[k]);
        inverse[k] = r.inverse;
        interval[k] = r.interval;
        fraction[k] = r.fraction;
      }
      for (int k = 0; k < count; ++k) {
        const std::uint32_t i = neighbors[first + k];
        const Mark mark = scene.marks[i];
        if (squared[k] > pass.potential.cutoffSquared) {
          clear(first + k);
          continue;
        }
        const Radial<Real> r{inverse[k], interval[k], fraction[k]};
        const DirectReader<decltype(pass.table())> reader{pass.table()};
        const auto termsOf = [&](Real tagOfJ, Real tagOfI) __attribute__((always_inline)) {
          return pass.terms(Pair<Real>{{}, squared[k], tagOfJ, tagOfI}, r, true, reader);
        };
        const auto after = termsOf(newTag, pass.tag(atoms, i));
        own.changed.add(widened(after.mine, after.checked));
        if (i >= scene.owned) continue;
        // The passes have found the present pair in range.
        toUnchanged[first + k] = widened(after.other, after.checked) -
                                 widened(termsOf(site.tag, pass.tag(atoms, i)).other, 0);
        if (!mark) continue;
        const auto both = termsOf(newTag, tagOf(mark)), onlyI = termsOf(site.tag, tagOf(mark));
        toChanged[first + k] =
            widened(both.other, both.checked) - widened(onlyI.other, onlyI.checked);
      }
    }
    template <class Words>
    COMD_INLINE static EamSums widened(const Words& terms, Real shareOfRange) {
      if (!(shareOfRange < 1)) [[unlikely]]
        return {0, EamSums::beyond};
      return {ShareSums::widened(terms[1]), ShareSums::widened(terms[2])};
    }
    COMD_INLINE Real tagOf(Mark mark) const {
      const std::uint8_t species = mark.species();
      return pass.potential.tag(1, &species);
    }

    /// From the passes' results. The energy is rounded far more finely than Σφ's grid.
    COMD_INLINE void takeUp(const AtomView& atoms, std::size_t i) const {
      const double embedded = pass.potential.embedding(atoms.species[i], atoms.density[i]).energy;
      beforeDraw[i] = {pass.density.nearest(atoms.density[i]),
                       pass.energy.nearest(2 * (atoms.energy[i] - embedded))};
    }
  } notes;

  struct Loaded {
    std::uint32_t index, species;
    static constexpr bool fits = true;
  };
  COMD_INLINE Loaded load(const TrialScene& scene, std::uint32_t i, bool /*isNeeded*/,
                          std::size_t /*worker*/, int& /*rowsNeeded*/) const {
    return {i, scene.atoms.species[i]};
  }

  COMD_INLINE double during(const TrialScene& scene, const Loaded& atom, std::uint32_t trial,
                            const EamNotes::Sums& total) const {
    const auto& pass = notes.pass;
    const bool hasChanged = total.isMarked && scene.hasChanged(atom.index, trial);
    const EamSums sums = hasChanged ? total.changed : total.unchanged;
    const int species = hasChanged ? scene.marks[atom.index].species() : atom.species;
    const auto holds = [](std::uint64_t sum) {
      return ShareSums::widened(Word(sum)) == sum && FixedPoint<Real>::holds(Word(sum));
    };
    if (!holds(sums.density) || !holds(sums.energy)) return HUGE_VAL;
    const double rho = pass.density.value(static_cast<Word>(sums.density));
    return pass.energyOf(pass.potential.embedding(species, rho).energy,
                         static_cast<Word>(sums.energy));
  }
};

}  // namespace comd
