// What the time loop and the minimiser share: the atoms, their forces, and the checks on each move.
#pragma once

#include "engine/atom_reader.hpp"
#include "engine/creation.hpp"
#include "engine/force_evaluator.hpp"
#include "physics/rigid_motion.hpp"

namespace comd {

/// Takes the image of an atom's target that is nearest to it, so that its lists may hold, and finds
/// the longest move since they were built, squared.
struct Jump {
  AtomView atoms;
  Box box;
  const Vec3* targets;  // by id

  COMD_INLINE void operator()(std::size_t i, Largest& longest) const {
    const Vec3 from = atoms.position[i], target = targets[atoms.id[i]];
    const Vec3 to = target + box.shiftOf(box.split(from - target + box.edges() * 0.5).image);
    const Vec3 travel = travelOf(atoms, i) + (to - from);
    atoms.position.set(i, to);
    longest.merge({dot(travel, travel)});
  }
};

/// Makes the body of a reduction from `add(atoms, i, sum)`.
template <class Add>
struct OnAtoms {
  AtomView atoms;
  Add add;

  template <class Sum>
  COMD_INLINE void operator()(std::size_t i, Sum& sum) const {
    add(atoms, i, sum);
  }
};

struct AddDisplacement {
  Box box;
  BySpecies<double> weights;

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i, WeightedMean& mean) const {
    mean.add(weights[atoms.species[i]], displacementOf(atoms.state(i), box));
  }
};

struct AddSquareDisplacement {
  Box box;
  std::uint32_t species;
  Vec3 flow;  // Å

  COMD_INLINE void operator()(const AtomView& atoms, std::size_t i,
                              MeanSquareDisplacement& sum) const {
    if (atoms.species[i] == species) sum.add(displacementOf(atoms.state(i), box) - flow);
  }
};

template <Backend B>
class Stepper : public Dynamics {
 public:
  /// Creates the atoms, and computes the first forces.
  Stepper(B& backend, const RunSetup& setup, std::unique_ptr<PairEngine> engine,
          HaloTransport* transport, bool wide)
      : backend_(backend),
        setup_(setup),
        state_{AtomStore(backend, setup.initial.dof().holdsAny(), setup.trails),
               setup.domains.box(),
               setup.initial.step,
               setup.initial.clock,
               {setup.method.timeStep},
               wide},
        forces_(backend, state_, setup, std::move(engine), transport),
        monitor_(backend, state_, setup),
        reader_(backend, state_.atoms),
        targets_(backend) {
    createAtoms(backend, state_.atoms, setup);
    forces_.computeFirst();
  }

  Activity activity() const override { return forces_.activity(); }
  StepStatus status() const override {
    return {.step = state_.step,
            .kickOwed = state_.kickOwed,
            .measured = forces_.measured(),
            .hasStress = forces_.hasStress(),
            .listsAreOldest = forces_.listsAreOldest(),
            .wide = state_.wide,
            .clock = state_.clock,
            .box = state_.box,
            .plan = state_.plan};
  }
  const Decomposition& domains() const override { return forces_.domains(); }
  std::vector<AtomRecord> atoms() override { return reader_.all(status().hasStress); }
  std::vector<AtomRecord> atomsIn(const Sample& sample) override {
    return reader_.in(sample, forces_.measured(), status().hasStress);
  }
  std::vector<AtomState> atomsNear(std::span<const Region> regions, double distance) override {
    return reader_.near(regions, distance);
  }
  std::vector<AtomState> savedAtoms() override { return reader_.states(); }
  double longestTravel() override { return reader_.longestTravel(); }
  Motion addUp(const PlainMotion& add) override { return overAll<Motion>(onAtoms(add)); }
  TensorSum addUp(const PlainStress& add) override {
    forces_.virial();
    return overAll<TensorSum>(onAtoms(add));
  }
  Triangle virialTensor() override { return forces_.virial(); }

  void jumpTo(const Box& box, std::span<const Vec3> positions) override {
    state_.step += 1;
    if (box != state_.box) forces_.deform(box);
    const Jump jump{state_.atoms.view(), box, targets_.upload(positions)};
    forces_.computeAfterJump(std::sqrt(overAll<Largest>(jump).value));
  }

 protected:
  /// After a sweep has checked the old forces and moved the atoms: computes those of `step`.
  /// Returns whether any rank wishes to stop.
  bool arriveAt(std::int64_t step, bool measured, bool wishToStop) {
    monitor_.share(forces_.fault(), wishToStop);  // start to tell the other ranks what was found
    state_.step = step;
    forces_.compute(measured);                  // lists if they look spent, ghosts, density, force
    const StepTally& tally = monitor_.judge();  // hear from the other ranks; a fault stops all
    forces_.confirm(tally.farthest());          // once more, if the lists were spent after all
    return tally.stop != 0;
  }

  /// Returns what `steer` does. If the box is lost on the way, it throws CheckFailure.
  template <class Steer>
  auto orFail(const Steer& steer) const {
    try {
      return steer();
    } catch (const BoxLost& lost) {
      throw CheckFailure(state_.step, lost.what());
    }
  }

  /// Over the atoms of all ranks.
  template <class Sum, class Add>
  Sum overAll(const Add& add) {
    return setup_.ranks.merged(reduce<Sum>(backend_, state_.atoms.owned(), add));
  }

  template <class Add>
  OnAtoms<Add> onAtoms(const Add& add) const {
    return {state_.atoms.view(), add};
  }

  double time() const { return state_.clock.timeAt(state_.step, setup_.method.timeStep); }

  /// By species, if the rows want them. They are taken about the centre of mass, unless held atoms
  /// mark the frame of rest.
  std::vector<double> meanSquareDisplacements() {
    if (!setup_.msd) return {};
    const std::vector<Element>& elements = setup_.potential.elements;
    Vec3 flow;
    if (!setup_.initial.dof().holdsAny())
      flow =
          overAll<WeightedMean>(onAtoms(AddDisplacement{state_.box, weightsOf(elements)})).value();
    std::vector<double> means(elements.size());
    for (std::uint32_t species = 0; species < means.size(); ++species) {
      const AddSquareDisplacement add{state_.box, species, flow};
      means[species] = overAll<MeanSquareDisplacement>(onAtoms(add)).value();
    }
    return means;
  }

  B& backend_;
  const RunSetup& setup_;
  State state_;
  ForceEvaluator<B> forces_;
  StepMonitor<B> monitor_;
  AtomReader<B> reader_;
  Buffer<Vec3> targets_;
};

}  // namespace comd
