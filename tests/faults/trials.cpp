// Faults in Monte Carlo, at the chosen step.
//
//   misprice-trials   each change of energy is one quantum too high
//   unsteady-trials   the changes are other ones in each round
//   lose-trials       of a swap's two atoms, only one changes
//   skip-commit       accepted trials are not carried out
#include "saboteur.hpp"

namespace comd {
namespace {

class SpoiltTrials final : public TrialMachine {
 public:
  SpoiltTrials(Sabotage sabotage, Dynamics& dynamics)
      : sabotage_(std::move(sabotage)), dynamics_(dynamics) {}

  Stock begin(const Tape& tape) override { return sound_.begin(tape); }
  std::vector<DrawnAtom> draw(const BySpecies<std::optional<Draw>>& draws) override {
    return sound_.draw(draws);
  }
  void propose(std::span<const Proposal> proposals, std::size_t trials) override {
    std::vector<Proposal> kept(proposals.begin(), proposals.end());
    if (strikes("lose-trials"))
      std::erase_if(kept, [](const Proposal& proposal) { return proposal.species == 0; });
    sound_.propose(kept, trials_ = trials);
  }
  std::vector<TrialCost> costs(std::span<const std::uint8_t> accepted) override {
    std::vector<TrialCost> costs = sound_.costs(accepted);
    if (strikes("misprice-trials")) {
      for (TrialCost& cost : costs) cost.change += 1;
    }
    if (strikes("unsteady-trials")) costs[0].change = Quanta::of(accepted[0] != 0 ? 100 : -100);
    return costs;
  }
  void commit() override {
    if (strikes("skip-commit")) sound_.costs(std::vector<std::uint8_t>(trials_));
    sound_.commit();
  }
  void end(const Stock& expected) override { sound_.end(expected); }

 private:
  bool strikes(std::string_view fault) const {
    const std::int64_t step = dynamics_.status().step;
    const bool isDue = sabotage_.fault == fault && step == sabotage_.step;
    if (isDue) announce(sabotage_, step);
    return isDue;
  }

  Sabotage sabotage_;
  Dynamics& dynamics_;
  TrialMachine& sound_ = dynamics_.trials();
  std::size_t trials_ = 0;
};

}  // namespace

std::unique_ptr<TrialMachine> spoilTrials(const Sabotage& sabotage, Dynamics& dynamics) {
  return std::make_unique<SpoiltTrials>(sabotage, dynamics);
}

}  // namespace comd
