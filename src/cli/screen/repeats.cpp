#include "cli/screen/repeats.hpp"

#include <algorithm>
#include <span>

#include "cli/exit_status.hpp"
#include "setup/card_choice.hpp"
#include "support/errors.hpp"
#include "support/share.hpp"

namespace comd {
namespace {

constexpr std::size_t mostResults = 8;  // a rank that gives so many has been seen enough
constexpr std::size_t mostSpells = 12;

class Watcher final : public Observer {
 public:
  explicit Watcher(std::string uuid) : uuid_(std::move(uuid)) {}

  void row(const Row& row, double /*seconds*/) override {
    trace.emplace_back(row.step, row.checksum);
  }
  void stepsEnded() override { card = readCard(uuid_); }  // before it cools

  Trace trace;
  CardReading card;

 private:
  std::string uuid_;
};

/// The median rate, with the last reading and every reason for throttling that was seen.
Spell joined(std::span<const Spell> repeats) {
  Spell spell = repeats.back();
  std::vector<double> rates;
  for (const Spell& repeat : repeats) {
    rates.push_back(repeat.rate);
    for (const std::string& reason : repeat.card.throttles) {
      if (std::ranges::count(spell.card.throttles, reason) == 0)
        spell.card.throttles.push_back(reason);
    }
  }
  spell.rate = medianOf(rates);
  return spell;
}

class Repeater {
 public:
  Repeater(const Options& options, const Communicator& alone, const Instruments& instruments)
      : options_(options), config_(options), alone_(alone), instruments_(instruments) {
    config_.report = config_.drainList = "";
  }

  Trial run(const Communicator& dealtTo, const std::function<void(const Location&)>& located) {
    try {
      chooseDevice(dealtTo, located);
      do {
        runOnce(located);
      } while (trial_.failure.empty() && trial_.results.size() < mostResults &&
               seconds() < options_.duration);
    } catch (const std::exception& error) {
      trial_.failure = messageOf(error);
      trial_.refused = trial_.repeats == 0 && dynamic_cast<const InputError*>(&error) != nullptr;
    }
    if (meter_) trial_.joules = meter_->joules();
    if (!spells_.empty()) trial_.rate = joined(spells_).rate;
    const std::size_t count = std::min(mostSpells, spells_.size());
    for (Share part{0, count}; part.index < count; ++part.index) {
      const Spell* all = spells_.data();
      trial_.history.push_back(
          joined({all + part.first(spells_.size()), all + part.end(spells_.size())}));
    }
    trial_.finished = true;
    return trial_;
  }

 private:
  /// A card that is there has to work: falling back on the cores would hide its fault.
  void chooseDevice(const Communicator& dealtTo,
                    const std::function<void(const Location&)>& located) {
    if (config_.backend == "openmp") return;
    const CardChoice card = chooseCard(config_.devices.value_or(Names{}), options_.caller, dealtTo);
    if (card.device >= 0) {
      trial_.visibleCards = card.onNode;
      config_.backend = "cuda";
      trial_.location.uuid = cardUuid(card.device);
      config_.devices = Names{trial_.location.uuid};
      located(trial_.location);
      meter_.emplace(trial_.location.uuid);
    } else if (config_.backend == "auto" && !config_.devices) {
      config_.backend = "openmp";
      trial_.whyNoCard = card.whyNone;
    }
  }

  void runOnce(const std::function<void(const Location&)>& located) {
    Simulation simulation(config_, alone_, instruments_, options_.caller);
    if (++trial_.repeats == 1) located(trial_.location = simulation.placement().location);
    trial_.idleCores = simulation.placement().threads.idleCores;
    Watcher watcher(trial_.location.uuid);
    const Outcome outcome = simulation.benchmark(simulation.system().steps, watcher);

    // Missing the bundled figure is a matter of bits, which are judged once all ranks have told.
    const auto& expected = simulation.system().expected;
    const bool missedFigure =
        expected && outcome.last && simulation.system().steps == BundledFigures::step &&
        outcome.last->step == BundledFigures::step && outcome.last->checksum != expected->checksum;
    const bool complete = !outcome.verdict.failed() || missedFigure;
    if (!complete) trial_.failure = outcome.verdict.reasons().front();
    if (!outcome.verdict.failed()) trial_.warnings = outcome.verdict.reasons();
    if (const auto rate = outcome.atomsPerMicrosecond())
      spells_.push_back({seconds(), *rate, watcher.card});

    auto result = std::ranges::find(trial_.results, watcher.trace, &Result::trace);
    if (result == trial_.results.end() || !complete)
      result = trial_.results.insert(result, {watcher.trace, complete, 0, trial_.repeats});
    result->repeats += 1;
  }

  double seconds() const {
    return std::chrono::duration<double>(Timers::Clock::now() - start_).count();
  }

  const Options& options_;
  Config config_;
  const Communicator& alone_;
  const Instruments& instruments_;
  Timers::Clock::time_point start_ = Timers::Clock::now();
  Trial trial_{.location = Location::here()};
  std::vector<Spell> spells_;  // one for each repeat
  std::optional<EnergyMeter> meter_;
};

}  // namespace

Trial repeatJob(const Options& options, const Communicator& alone, const Communicator& dealtTo,
                const Instruments& instruments,
                const std::function<void(const Location&)>& located) {
  return Repeater(options, alone, instruments).run(dealtTo, located);
}

}  // namespace comd
