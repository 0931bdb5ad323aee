// Minimises the energy, or under a pressure the enthalpy, by Polak and Ribière's conjugate
// gradients. A step is one iteration: a search along a line, and a turn to the next one. Every
// decision rests on exact sums, so the path is the same on any back end and any ranks.
//
// The strain of the cell joins the atoms' coordinates, multiplied by √(3N) Å, which makes the cell
// of a metal about as stiff as one of its atoms.
#pragma once

#include "engine/descent_sweeps.hpp"
#include "engine/line_search.hpp"
#include "engine/stepper.hpp"

namespace comd {

template <Backend B>
class Minimizer final : public Stepper<B> {
  using Stepper<B>::setup_, Stepper<B>::state_, Stepper<B>::forces_, Stepper<B>::monitor_;
  using Status = Descent::Status;

 public:
  Minimizer(B& backend, const RunSetup& setup, std::unique_ptr<PairEngine> engine,
            HaloTransport* transport)
      : Stepper<B>(backend, setup, std::move(engine), transport,
                   setup.initial.descent.value_or(Descent{}).wide),
        tolerances_(setup.method.minimize.value_or(Tolerances{})),
        steering_(setup.method, setup.precision, setup.initial.dof(), 0),
        cellLength_(std::sqrt(3 * static_cast<double>(setup.initial.atomCount))),
        descent_(setup.initial.descent.value_or(Descent{.evaluations = 1})),
        time_(this->time()) {}

  bool takeStep(bool /*measured*/, bool wishToStop) override {
    const Survey start = here_;
    const std::int64_t step = state_.step + 1;
    bool stopping = false;
    double place = 0;
    const LineEnd end =
        searchLine({0, start.enthalpy, descent_.slope}, descent_.stride, longestStride(), noise(),
                   [&](double next) {
                     stopping |= slide(next - std::exchange(place, next), step, wishToStop);
                     return LinePoint{place, here_.enthalpy,
                                      here_.slope + dot(here_.cellForce, descent_.cellDirection)};
                   });
    state_.clock = {step, time_};
    if (end.found) descent_.stride = end.place;
    descent_.setbacks = end.found ? 0 : descent_.setbacks + 1;
    const double kept = here_.alongFirst + dot(here_.cellForce, start.cellForce);
    const double share = (here_.squared() - kept) / descent_.forceSquared;
    turn(end.found ? std::max(0.0, share) : 0);
    return stopping;
  }

  bool takeSteps(std::int64_t /*most*/, bool wishToStop) override {
    return takeStep(true, wishToStop);
  }

  Measurement measure() override {
    if (!std::exchange(started_, true)) start();
    monitor_.forgetPastTable();  // only where the atoms end up matters
    Measurement now = monitor_.measure(forces_.fault(), MeasureAtRest{state_.box});
    now.time = time_;
    if (setup_.stress) now.tensors = {forces_.virial(), {}};
    now.msd = this->meanSquareDisplacements();
    return now;
  }

  std::optional<Descent> descent() const override { return descent_; }
  std::vector<AtomRecord> atoms() override { return atRest(Stepper<B>::atoms()); }
  std::vector<AtomRecord> atomsIn(const Sample& sample) override {
    return atRest(Stepper<B>::atomsIn(sample));
  }

 private:
  static constexpr double longestMove = 0.1;         // Å in one iteration
  static constexpr double largestStrain = 0.02;      // likewise
  static constexpr double gentleForce = 20;          // eV/Å; below it, the usual sums may do
  static constexpr int iterationsBetweenTries = 20;  // of those, where they have not done
  static constexpr int mostSetbacks = 5, mostIdleIterations = 100;

  /// Of the forces at one place. The three products are over the atoms alone.
  struct Survey {
    double enthalpy = 0;  // eV
    double largestForce = 0;
    double atomsSquared = 0, alongFirst = 0, slope = 0;
    Triangle cellForce;  // eV/Å

    double squared() const { return atomsSquared + dot(cellForce, cellForce); }
  };

  static std::vector<AtomRecord> atRest(std::vector<AtomRecord> atoms) {
    for (AtomRecord& atom : atoms) atom.state.velocity = {};
    return atoms;
  }

  static double largestOf(const Triangle& tensor) {
    double largest = 0;
    for (int k = 0; k < componentCount; ++k) largest = std::max(largest, std::abs(tensor[k]));
    return largest;
  }

  double noise() const {
    return energyNoise(setup_.precision, setup_.convention, state_.wide) *
           static_cast<double>(setup_.initial.atomCount);
  }

  double longestStride() const {
    return 1 / std::max(descent_.longestDirection / longestMove,
                        largestOf(descent_.cellDirection) / cellLength_ / largestStrain);
  }

  void start() {
    const bool wasWide = state_.wide;
    survey();
    if (setup_.initial.descent && state_.wide == wasWide) return;
    descent_.lowestEnergy = here_.enthalpy;
    descent_.leastForceSquared = here_.squared();
    turn(0);
  }

  /// Moves along the direction, and surveys the forces there, as those of `step`.
  bool slide(double distance, std::int64_t step, bool wishToStop) {
    if (setup_.method.pressureControl) {
      const Triangle cell =
          strained(state_.box.cell(), descent_.cellDirection * (distance / cellLength_));
      forces_.deform(this->orFail([&] { return steering_.reshaped(state_.box, cell, 0); }));
    }
    monitor_.sweep(Slide{state_.box, distance});
    state_.atoms.voidReceipts();  // the trials of one step would leave the same ones
    const bool stopping = this->arriveAt(step, true, wishToStop);
    descent_.evaluations += 1;
    survey();
    return stopping;
  }

  /// Goes over to the wide sums if the usual ones cannot hold these atoms.
  void survey() {
    try {
      surveyAsComputed();
    } catch (const CheckFailure& failure) {
      if (state_.wide || failure.fault != Fault::outOfRange) throw;
      descent_.wideUntil = state_.step + iterationsBetweenTries;
      computeWith(true);
      surveyAsComputed();
    }
  }

  void computeWith(bool wide) {
    descent_.wide = state_.wide = wide;
    forces_.computeAgain();
    descent_.evaluations += 1;
  }

  void surveyAsComputed() {
    const AtomView atoms = state_.atoms.view();
    here_.enthalpy = monitor_.measure(forces_.fault(), MeasureAtRest{state_.box}).potential;
    here_.largestForce = std::sqrt(this->template overAll<Largest>(FindLargestForce{atoms}).value);
    const double scale = std::max({here_.largestForce, descent_.largestForce, 1e-12});
    const double unit = scale * std::max(scale, descent_.longestDirection);
    const auto products = this->template overAll<Products>(AddProducts{atoms, unit});
    here_.atomsSquared = products.itself.value() * unit;
    here_.alongFirst = products.first.value() * unit;
    here_.slope = products.direction.value() * unit;
    if (const auto& control = setup_.method.pressureControl) {
      const double volume = state_.box.volume();
      here_.enthalpy += control->pressure / units::gigapascals * volume;
      here_.cellForce = forceOnCell(*control, forces_.virial() * -1, volume) * (1 / cellLength_);
    }
  }

  /// Chooses the next direction, which keeps a `share` of the last, and judges how things stand.
  void turn(double share) {
    if (state_.wide && here_.largestForce < gentleForce && state_.step >= descent_.wideUntil) {
      computeWith(false);
      survey();
      if (!state_.wide) share = 0;
    }
    const AtomView atoms = state_.atoms.view();
    const double along = here_.slope + dot(here_.cellForce, descent_.cellDirection);
    if (here_.squared() + share * along < 0.1 * here_.squared()) share = 0;  // hardly downhill
    descent_.longestDirection =
        std::sqrt(this->template overAll<Largest>(Turn{atoms, share}).value);
    descent_.cellDirection = here_.cellForce + descent_.cellDirection * share;
    descent_.slope = here_.squared() + (share == 0 ? 0 : share * along);
    descent_.largestForce = here_.largestForce;
    descent_.forceSquared = here_.squared();
    descent_.largestStress =
        largestOf(here_.cellForce) * cellLength_ / state_.box.volume() * units::gigapascals;
    descent_.status = judge();
  }

  Status judge() {
    if (descent_.largestForce < tolerances_.force && descent_.largestStress < tolerances_.stress)
      return Status::converged;
    descent_.idleIterations += 1;
    if (here_.enthalpy < descent_.lowestEnergy - 0.01 * noise() ||
        here_.squared() < 0.9 * descent_.leastForceSquared) {
      descent_.lowestEnergy = std::min(descent_.lowestEnergy, here_.enthalpy);
      descent_.leastForceSquared = here_.squared();
      descent_.idleIterations = 0;
    }
    const bool stuck =
        descent_.setbacks == mostSetbacks || descent_.idleIterations == mostIdleIterations;
    return stuck ? Status::stalled : Status::descending;
  }

  Tolerances tolerances_;
  Steering steering_;
  double cellLength_;  // Å
  Descent descent_;
  double time_;  // fs; it stands still
  Survey here_;
  bool started_ = false;
};

}  // namespace comd
