// Each part has the same bits on these ranks, on a GPU where there is one, and across a restart.
// And each is caught when the back end gets it wrong. All ranks run every test together.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "api/simulation.hpp"
#include "formats/part_json.hpp"
#include "part_scenes.hpp"
#include "parts/computes/named.hpp"
#include "parts/kinds.hpp"
#include "settings/flags.hpp"

namespace comd {
namespace {

const Caller allRanksWork{.sharesGpus = true};

Config configOf(const PartScene& scene, Precision precision) {
  Config config = readFlags({{"periodic", {Value(std::string(scene.periodic))}}})
                      .then({.eam = true,
                             .convention = Convention::lammps,
                             .cells = {4, 4, 5},
                             .displacement = 0.1,
                             .precision = precision});
  if (scene.isAlloy) {
    const Value terms("morse Cu Cu 0.34 1.36 2.87 5 shift, morse Ag * 0.33 1.37 2.9 5 shift");
    config = config.then(readFlags({{"pair-terms", {terms}}}))
                 .then({.eam = false,
                        .latticeConstant = 3.615,
                        .lattice = Lattice::fcc,
                        .composition = {{"Cu", 0.7}, {"Ag", 0.3}}});
  }
  if (scene.minimizer != nullptr)
    return config.then({.minimize = true, .minimizer = scene.minimizer});
  return config.then({.temperature = 1500, .timeStep = 2});
}

void furnish(Simulation& simulation, const PartScene& scene) {
  constexpr double far = Selection::far;
  simulation.setGroup("low", Selection::block({-far, -far, -far}, {far, far, 4}));
  simulation.setGroup("high", Selection::block({-far, -far, 12}, {far, far, far}));
  for (const std::string& text : scene.parts) {
    const std::unique_ptr<Part> part = parsePart(text);
    const auto* edit = dynamic_cast<const Edit*>(part.get());
    if (edit == nullptr || edit->repeats()) {
      simulation.add(*part);
      continue;
    }
    const Simulation::Edited edited = simulation.apply(*edit);
    EXPECT_GT(edited.added + edited.removed.size(), 0);
  }
}

/// A hash of all that the computes find.
std::uint64_t findingsOf(Simulation& simulation) {
  std::uint64_t common = 0, own = 0;
  for (const auto& part : simulation.system().settings.parts) {
    if (dynamic_cast<const Compute*>(part.get()) == nullptr) continue;
    computes::Named named;
    named.of = part->name;
    const Measured found = simulation.measure(named);
    for (const double value : found.values) common = extendHash(common, bitsOf(value));
    for (const auto& [id, values] : found.atoms) {
      std::uint64_t hash = id;
      for (const double value : values) hash = extendHash(hash, bitsOf(value));
      own += hash;
    }
  }
  return common + simulation.placement().workers.sum(own);
}

struct Ending {
  Outcome outcome;
  std::uint64_t findings;
};

Ending endingAlone(const PartScene& scene, Precision precision, const Communicator& self) {
  Simulation alone(configOf(scene, precision).then({.printRate = 1000, .backend = "openmp"}), self);
  furnish(alone, scene);
  const Outcome outcome = alone.run(62);
  EXPECT_FALSE(outcome.verdict.failed());
  for (const std::string& reason : outcome.verdict.reasons())
    EXPECT_NE(reason.find("has not converged"), std::string::npos) << reason;
  return {outcome, findingsOf(alone)};
}

class EachPart : public testing::TestWithParam<PartScene> {};

TEST_P(EachPart, HasTheSameBitsEverywhere) {
  const Communicator world = Communicator::world(), self = world.split(world.rank());
  // Two ranks each run one precision alone, and are its judges.
  std::map<Precision, Ending> expected;
  if (world.isRoot())
    expected.emplace(Precision::fp64, endingAlone(GetParam(), Precision::fp64, self));
  if (world.rank() == world.size() - 1)
    expected.emplace(Precision::mixed, endingAlone(GetParam(), Precision::mixed, self));

  for (const Precision precision : {Precision::fp64, Precision::mixed}) {
    const Config config = configOf(GetParam(), precision);
    Simulation first(config.then({.printRate = 3}), world, {}, allRanksWork);
    furnish(first, GetParam());
    first.run(17);
    const std::string path =
        world.firstNonEmpty(testing::TempDir() + "parts" + std::to_string(getpid()));
    first.save(path);
    Simulation second({.restart = path}, world, {}, allRanksWork);
    const Outcome outcome = second.run(45);
    if (world.isRoot()) std::remove(path.c_str());

    ASSERT_FALSE(outcome.verdict.failed()) << outcome.verdict.reasons()[0];
    const std::uint64_t findings = findingsOf(second);
    if (expected.contains(precision)) {
      const Ending& alone = expected.at(precision);
      EXPECT_EQ(outcome.last->checksum, alone.outcome.last->checksum);
      EXPECT_EQ(outcome.last->reported, alone.outcome.last->reported);
      EXPECT_EQ(outcome.last->cell, alone.outcome.last->cell);
      EXPECT_EQ(findings, alone.findings);
    }
    if (std::getenv("COMD_REQUIRE_GPU") != nullptr) {
      EXPECT_EQ(second.placement().backend->name(), "cuda");
    }
  }
}

/// Makes every real number that a fix was given slightly larger, or a flag the opposite.
void spoil(Part& fix) {
  const auto spoilOne = [](auto& self, auto& value) -> void {
    using T = std::remove_cvref_t<decltype(value)>;
    if constexpr (std::is_same_v<T, double>) {
      value = value * 1.0001 + 1e-7;
    } else if constexpr (std::is_same_v<T, bool>) {
      value = !value;
    } else if constexpr (std::is_same_v<T, Schedule>) {
      self(self, value.values[0]);
      value.rate *= 1.0001;
    } else if constexpr (std::is_same_v<T, std::vector<double>>) {
      for (double& number : value) self(self, number);
    } else if constexpr (requires {
                           *value;
                           value.has_value();
                         }) {
      if (value) self(self, *value);
    } else if constexpr (std::is_same_v<T, Triple<MaybeSchedule>> || std::is_same_v<T, Vec3>) {
      for (int axis = 0; axis < 3; ++axis) self(self, value[axis]);
    } else if constexpr (std::is_same_v<T, TriangleOf<MaybeSchedule>>) {
      for (int k = 0; k < componentCount; ++k) self(self, value[k]);
    }
  };
  for (const Field& field : fix.parameters())
    std::visit([&](auto* value) { spoilOne(spoilOne, *value); }, field.value);
}

/// Passes every call on, but fills the table for the wrong atoms.
class CarelessGauges final : public Gauges {
 public:
  CarelessGauges(Gauges& sound, const bool& isArmed) : sound_(sound), isArmed_(isArmed) {}

  std::vector<std::uint64_t> tabulate(const Tape& tape, int width, int bins) override {
    return sound(true).tabulate(tape, width, bins);
  }
  void tabulateForces(const Tape& tape) override { sound(true).tabulateForces(tape); }
  Summary summarize(const Tape& tape, int column) override {
    return sound().summarize(tape, column);
  }
  std::vector<WideSum> sumInSlices(const Tape& tape, const Slices& slices) override {
    return sound().sumInSlices(tape, slices);
  }
  std::vector<AtomValues> values(const Tape& tape) override { return sound().values(tape); }
  std::vector<AtomRecord> atoms(const Tape& tape) override { return sound().atoms(tape); }
  void remember(int slot, double share) override { sound().remember(slot, share); }
  void mark(const Tape& tape, std::uint32_t bit) override { sound().mark(tape, bit); }
  void computeStresses() override { sound_.computeStresses(); }

 private:
  Gauges& sound(bool slips = false) {
    sound_.draw = slips && isArmed_ ? Draw(0.5, 1) : draw;
    return sound_;
  }

  Gauges& sound_;
  const bool& isArmed_;
};

TEST_P(EachPart, IsCaughtWhenTheBackEndGetsItWrong) {
  // The scene's own part is its first.
  const std::unique_ptr<Part> part = parsePart(GetParam().parts[0]);
  const bool isCompute = dynamic_cast<const Compute*>(part.get()) != nullptr;
  bool isArmed = false;
  Instruments faulty;
  faulty.wrapGauges = [&](Gauges& sound) {
    return std::make_unique<CarelessGauges>(sound, isArmed);
  };
  faulty.changeSetup = [&](RunSetup& setup) {
    InitialState& initial = setup.initial;
    if (!initial.removed.empty()) initial.removed.pop_back();
    for (AtomState& atom : initial.atoms) atom.velocity.x += 1e-9;
    Settings& settings = setup.settings;
    if (settings.parts.empty() || dynamic_cast<const Fix*>(part.get()) == nullptr) return;
    for (auto& fix : settings.parts) {
      std::unique_ptr<Part> spoilt = fix->clone();
      spoil(*spoilt);
      fix = std::move(spoilt);
    }
    settings.needs = needsOf(settings.parts, settings.minimize.has_value());
  };

  Simulation simulation(configOf(GetParam(), Precision::fp64), Communicator::world(), faulty,
                        allRanksWork);
  std::string reason;
  try {
    furnish(simulation, GetParam());
    isArmed = isCompute || GetParam().isAlloy;  // Monte Carlo has its atoms counted
    simulation.run(GetParam().minimizer != nullptr ? 2000 : 40);
    findingsOf(simulation);
    simulation.now();
  } catch (const CheckFailure& failure) {
    reason = failure.what();
  }
  const auto says = [&](const char* words) { return reason.find(words) != std::string::npos; };
  EXPECT_TRUE(says("host finds") || says("not opposite") || says("changes that were asked for") ||
              says("atoms were integrated"))
      << reason;
}

INSTANTIATE_TEST_SUITE_P(Parts, EachPart, testing::ValuesIn(partScenes),
                         [](const auto& scene) { return scene.param.name; });

TEST(Parts, EveryKindHasAScene) {
  std::set<std::string> kinds;
  for (const PartScene& scene : partScenes) {
    for (const std::string& text : scene.parts)
      forEachWithin(*parsePart(text), [&](const Part& part) { kinds.insert(part.kind()); });
  }
  for (const auto& kind : partKinds()) EXPECT_TRUE(kinds.contains(kind.first)) << kind.first;
}

TEST(Parts, ConstantEnergyHasTheBitsOfARunWithoutFixes) {
  const Config config{.eam = true, .cells = {5, 4, 4}, .temperature = 3000};
  Simulation plain(config, Communicator::world(), {}, allRanksWork);
  Simulation fixed(config, Communicator::world(), {}, allRanksWork);
  fixed.add(*parsePart(R"({"kind": "constant_energy"})"));
  EXPECT_EQ(fixed.run(150).last->checksum, plain.run(150).last->checksum);
}

}  // namespace
}  // namespace comd
