#include "engine_fixture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "backend/pair_engine.hpp"
#include "plain_run.hpp"

namespace comd {
namespace {

struct StepSnapshot {
  Measurement totals;
  std::vector<AtomRecord> atoms;  // all of them, on the root
};

StepSnapshot takeSnapshot(Dynamics& dynamics, const Measurement& totals) {
  StepSnapshot snapshot{totals, Communicator::world().route<AtomRecord>({{0, dynamics.atoms()}})};
  std::ranges::sort(snapshot.atoms, {}, [](const AtomRecord& atom) { return atom.state.id; });
  return snapshot;
}

/// With the digits that tell any two doubles apart.
std::string describe(const AtomState& atom, const AtomResult& result) {
  const auto text = [](const Vec3& v) { return fmt::format("({}, {}, {})", v.x, v.y, v.z); };
  return fmt::format(
      "atom {}\nspecies {}\nposition {}\nvelocity {}\nforce {}\ndensity {}\nenergy {}\n"
      "virial {}\npairs {}\nstress {} {}",
      atom.id, atom.species, text(atom.position), text(atom.velocity), text(result.force),
      result.density, result.energy, result.virial, result.pairs, text(result.stress.diagonal),
      text(result.stress.tilt));
}

void assertSame(const StepSnapshot& found, const PlainRun& plain, const Box& box) {
  ASSERT_EQ(found.atoms.size(), plain.atoms.size());
  WideSum potential, virial;
  std::uint64_t checksum = 0;
  for (std::size_t i = 0; i < plain.atoms.size(); ++i) {
    AtomState atom = found.atoms[i].state;
    atom.position = box.wrap(atom.position);
    ASSERT_EQ(describe(atom, found.atoms[i].result), describe(plain.atoms[i], plain.results[i]));
    potential += WideSum(plain.results[i].energy);
    virial += WideSum(plain.results[i].virial);
    checksum += stateHash(plain.atoms[i]);
  }
  EXPECT_EQ(found.totals.potential, potential.value());
  EXPECT_EQ(found.totals.virial, virial.value() / 2);
  EXPECT_EQ(found.totals.checksum, checksum);
}

void assertSame(const std::vector<StepSnapshot>& snapshots, const Scene& scene) {
  PlainRun plain(scene);
  for (const StepSnapshot& snapshot : snapshots) {
    plain.advanceTo(snapshot.totals.step);
    ASSERT_NO_FATAL_FAILURE(assertSame(snapshot, plain, scene.box))
        << "at step " << snapshot.totals.step;
  }
}

}  // namespace

void Engine::SetUp() {
  const BackendChoice& choice = GetParam();
  const Communicator world = Communicator::world();
  if (!choice.simd.empty()) {
    const bool runs = std::ranges::count(simdTargets(), choice.simd) > 0;
    if (!world.min(runs)) GTEST_SKIP() << "this processor lacks " << choice.simd;
    backend_ = openOpenmpBackend(choice.simd);
    return;
  }
  const GpuCount gpus = countGpus();
  if (const std::string whyNone = world.firstNonEmpty(gpus.whyNone); !whyNone.empty()) {
    const char* required = std::getenv("COMD_REQUIRE_GPU");
    if (required != nullptr && std::string_view(required) == "1") FAIL() << whyNone;
    GTEST_SKIP() << whyNone;
  }
  backend_ = openCudaBackend({world.rank() % gpus.count, choice.sharedKib, choice.lists});
}

std::unique_ptr<Dynamics> Engine::start(const RunSetup& setup) {
  const bool travels = setup.ranks.size() > 1 || setup.settings.mpiSelfHalo;
  if (travels && !transport_)
    transport_ = backend_->makeHaloTransport(GetParam().halo, setup.ranks);
  std::unique_ptr<Dynamics> dynamics =
      backend_->makeDynamics(setup, travels ? transport_.get() : nullptr);
  dynamics->beginStage(backend_->makePairEngine(setup.potential, setup.settings.precision));
  return dynamics;
}

Activity Engine::expectPlainBits(const Scene& scene) {
  const RunSetup setup = scene.setup();
  const std::unique_ptr<Dynamics> dynamics = start(setup);
  std::vector<StepSnapshot> snapshots{takeSnapshot(*dynamics, dynamics->stepper().measure())};
  for (const int steps : {scene.steps / 2, scene.steps - scene.steps / 2}) {
    const std::int64_t last = dynamics->status().step + steps;
    for (std::int64_t left = 0; (left = last - dynamics->status().step) > 0;)
      left > 1 ? dynamics->stepper().takeSteps(left - 1, false)
               : dynamics->stepper().takeStep(true, false);
    snapshots.push_back(takeSnapshot(*dynamics, dynamics->stepper().measure()));
  }
  EXPECT_EQ(snapshots.back().totals.step, scene.steps);
  if (setup.ranks.isRoot()) assertSame(snapshots, scene);

  const Activity activity = dynamics->activity();
  const int listBuilds = setup.ranks.maxAsleep(static_cast<int>(activity.listBuilds));
  return {static_cast<std::uint64_t>(listBuilds), setup.ranks.sum(activity.migrations)};
}

Fault Engine::faultAtStart(const Scene& scene) {
  const RunSetup setup = scene.setup();
  try {
    start(setup)->stepper().measure();
  } catch (const CheckFailure& failure) {
    return failure.fault;
  }
  return Fault::none;
}

}  // namespace comd
