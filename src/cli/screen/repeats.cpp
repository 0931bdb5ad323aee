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
  Watcher(Repeater& repeater, std::string uuid) : repeater_(repeater), uuid_(std::move(uuid)) {}

  void row(const Row& row, double /*seconds*/) override {
    trace.emplace_back(row.step, row.checksum);
  }
  bool beforeStep(std::int64_t /*step*/) override {
    repeater_.attend();
    return false;
  }
  void stepsEnded() override { card = readCard(uuid_); }  // before it cools

  Trace trace;
  CardReading card;

 private:
  Repeater& repeater_;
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

}  // namespace

struct Repeater::Repeat {
  Trace trace;
  std::string failure;
  std::optional<double> rate;
};

Repeater::Repeater(const Options& options, const Instruments& instruments,
                   const Communicator& dealtTo, Collection& collection)
    : config_(options),
      caller_(options.caller),
      instruments_(instruments),
      collection_(collection) {
  config_.report = config_.drainList = "";
  config_.haloTimeout = 0;  // it would fail the ranks that wait, and not the one that is stuck
  caller_.sharesGpus = true;
  guarded([&] { chooseDevice(dealtTo); });
}

/// A card that is there has to work: falling back on the cores would hide its fault.
void Repeater::chooseDevice(const Communicator& dealtTo) {
  if (config_.backend == "openmp") return;
  const CardChoice card = chooseCard(config_.devices.value_or(Names{}), caller_, dealtTo);
  if (card.device >= 0) {
    trial_.visibleCards = card.onNode;
    config_.backend = "cuda";
    trial_.location.uuid = cardUuid(card.device);
    config_.devices = Names{trial_.location.uuid};
    collection_.announce(trial_);
    meter_.emplace(trial_.location.uuid);
  } else if (config_.backend == "auto" && !config_.devices) {
    config_.backend = "openmp";
    trial_.whyNoCard = card.whyNone;
  }
}

void Repeater::guarded(const std::function<void()>& work) {
  if (hasFailed()) return;
  try {
    work();
  } catch (const std::exception& error) {
    trial_.failure = messageOf(error);
    trial_.refused = trial_.repeats == 0 && dynamic_cast<const InputError*>(&error) != nullptr;
  }
}

void Repeater::runAlone(const Communicator& alone, double seconds) {
  guarded([&] {
    do {
      Repeat repeat = run(alone);
      trial_.failure = repeat.failure;
      file(repeat, trial_.results);
      attend();
    } while (!hasFailed() && trial_.results.size() < mostResults &&
             collection_.seconds() < seconds);
  });
}

std::string Repeater::runInTeam(const Communicator& ranks, std::int64_t round, const Team& team) {
  if (trial_.teamRepeats.empty() && !spells_.empty())
    trial_.rateAlone = std::exchange(spells_, {}).back().rate;
  underWay_ = {round, team};
  const std::int64_t repeats = trial_.repeats + 1;
  std::string refusal;
  guarded([&] {
    Repeat repeat;
    try {
      repeat = run(ranks);
    } catch (const InputError& error) {  // as when no transport carries its test pattern
      repeat.failure = refusal = error.what();
    }
    trial_.repeats = repeats;
    endTeamRepeat(std::move(repeat));
  });
  return refusal;
}

void Repeater::endTeamRepeat(Repeat repeat) {
  TeamRepeat& ended = trial_.teamRepeats.emplace_back(std::exchange(underWay_, {}).value());
  ended.rate = repeat.rate;
  ended.failure = repeat.failure;
  ended.result = file(repeat, trial_.teamResults);
}

std::string Repeater::setRefusal(std::string reason) {
  trial_.refused = !reason.empty();
  return std::exchange(trial_.failure, std::move(reason));
}

void Repeater::retry(const Communicator& alone) {
  const std::string error = std::exchange(trial_.failure, "");
  endTeamRepeat({.failure = fmt::format("{} (on rank {})", error, trial_.location.rank)});
  runAlone(alone, 0);
  (hasFailed() ? trial_.failure : trial_.errorInTeam) = error;
}

void Repeater::strand(bool isTooLate) {
  trial_.stranded = true;
  if (isTooLate && underWay_) endTeamRepeat({.failure = "the team did not end in the time limit"});
}

Repeater::Repeat Repeater::run(const Communicator& ranks) {
  // After an error of this rank's own, its partners may still write to the simulation's buffers.
  const auto release = [&](Simulation* simulation) {
    if (ranks.size() == 1 || std::uncaught_exceptions() == 0) delete simulation;
  };
  const std::unique_ptr<Simulation, decltype(release)> simulation(
      new Simulation(config_, ranks, instruments_, caller_), release);
  const System& system = simulation->system();
  const Placement& placement = simulation->placement();
  trial_.repeats += 1;
  trial_.idleCores = placement.threads.idleCores;
  if (trial_.location.model.empty()) {
    trial_.location = placement.location;
    collection_.announce(trial_);
  }
  Watcher watcher(*this, trial_.location.uuid);
  const Outcome outcome = simulation->benchmark(system.steps, watcher);

  // Missing the bundled figure is a matter of bits, which are judged once all ranks have told.
  const bool missedFigure = system.expected && outcome.last &&
                            system.steps == BundledFigures::step &&
                            outcome.last->step == BundledFigures::step &&
                            outcome.last->checksum != system.expected->checksum;
  Repeat repeat{std::move(watcher.trace), placement.haloDamage, outcome.atomsPerMicrosecond()};
  if (outcome.verdict.failed() && !missedFigure) repeat.failure = outcome.verdict.reasons().front();
  if (!outcome.verdict.failed()) trial_.warnings = outcome.verdict.reasons();
  if (repeat.rate) spells_.push_back({collection_.seconds(), *repeat.rate, watcher.card});
  return repeat;
}

/// Returns its place among the `results`.
std::size_t Repeater::file(Repeat& repeat, std::vector<Result>& results) const {
  const bool complete = repeat.failure.empty();
  auto result = std::ranges::find_if(results, [&](const Result& earlier) {
    return earlier.complete == complete && earlier.trace == repeat.trace;
  });
  if (result == results.end())
    result = results.insert(result, {std::move(repeat.trace), complete, 0, trial_.repeats});
  result->repeats += 1;
  return result - results.begin();
}

Trial Repeater::trial() const {
  Trial trial = trial_;
  if (meter_) trial.joules = meter_->joules();
  if (!spells_.empty()) trial.rate = joined(spells_).rate;
  const std::size_t count = std::min(mostSpells, spells_.size());
  for (Share part{0, count}; part.index < count; ++part.index) {
    const Spell* all = spells_.data();
    trial.history.push_back(
        joined({all + part.first(spells_.size()), all + part.end(spells_.size())}));
  }
  return trial;
}

void Repeater::attend() {
  collection_.attend([this] { return trial(); });
}

}  // namespace comd
