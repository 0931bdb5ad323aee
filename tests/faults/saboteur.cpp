#include "saboteur.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <vector>

#include "engine/all_pairs.hpp"

namespace comd {
namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// All that a back end holds for one atom.
struct Atom {
  std::uint64_t id;
  Vec3 position, velocity, force;
  double derivative, density, energy, virial;
  Vec3 normalStress, shearStress;
  PairReceipt pairReceipt;
  std::uint16_t forceReceipt, stressReceipt;
  Vec3 origin;
  int imageY;
};

/// A rank's own atoms, on the host. Results that the step does not fill are left alone.
class HostCopy {
 public:
  HostCopy(Device& backend, const AtomView& view, std::size_t count, const PassRequest& request,
           bool embeds)
      : atoms(count), backend_(backend), view_(view), request_(request), embeds_(embeds) {
    forEachColumn([&]<class T>(T* column, const auto& field) {
      std::vector<T> values(count);
      backend.copy(values.data(), column, count * sizeof(T));
      for (std::size_t i = 0; i < count; ++i) std::invoke(field, atoms[i]) = values[i];
    });
  }

  void writeBack() {
    forEachColumn([&]<class T>(T* column, const auto& field) {
      std::vector<T> values;
      for (Atom& atom : atoms) values.push_back(std::invoke(field, atom));
      backend_.copy(column, values.data(), values.size() * sizeof(T));
    });
  }

  std::vector<Atom> atoms;

 private:
  template <class Visitor>
  void forEachColumn(const Visitor& visit) const {
    const auto visitAxes = [&](const TripleArrays<double>& columns, Vec3 Atom::*vector) {
      visit(columns.x, [=](Atom& atom) -> double& { return (atom.*vector).x; });
      visit(columns.y, [=](Atom& atom) -> double& { return (atom.*vector).y; });
      visit(columns.z, [=](Atom& atom) -> double& { return (atom.*vector).z; });
    };
    visit(view_.id, &Atom::id);
    if (view_.origin) visitAxes(view_.origin, &Atom::origin);
    if (view_.image) visit(view_.image.y, &Atom::imageY);
    visitAxes(view_.position, &Atom::position);
    visitAxes(view_.velocity, &Atom::velocity);
    if (embeds_) visit(view_.embeddingDerivative, &Atom::derivative);
    if (embeds_ || request_.measure) visit(view_.pairReceipt, &Atom::pairReceipt);
    if (request_.measure) visit(view_.density, &Atom::density);
    if (request_.measure) visit(view_.energy, &Atom::energy);
    if (request_.kind == PassKind::density) return;
    visitAxes(view_.force, &Atom::force);
    visit(view_.forceReceipt, &Atom::forceReceipt);
    if (request_.measure) visit(view_.virial, &Atom::virial);
    if (request_.kind != PassKind::stress) return;
    visitAxes(view_.normalStress, &Atom::normalStress);
    visitAxes(view_.shearStress, &Atom::shearStress);
    visit(view_.stressReceipt, &Atom::stressReceipt);
  }

  Device& backend_;
  AtomView view_;
  PassRequest request_;
  bool embeds_;
};

double flipped(double number, int bit) { return bitCast<double>(bitsOf(number) ^ (1ULL << bit)); }

/// Done after a pass, to the victim or to every atom.
struct Damage {
  PassKind after;
  bool everyAtom;
  void (*apply)(Atom&);
};

void missDensity(Atom& atom) {
  atom.density *= 1.001;
  atom.derivative *= 1.001;
}

/// With "-resealed" after its name, damage to a force leaves the receipt that a faulty kernel
/// would. One whose name ends in "-from" is done at every step from the chosen one on.
const std::map<std::string, Damage> damages{
    {"wrong-densities", {PassKind::density, true, missDensity}},
    {"wrong-density", {PassKind::density, false, [](Atom& atom) { atom.density *= 1.001; }}},
    {"nan-derivative",
     {PassKind::density, false, [](Atom& atom) { atom.derivative = notANumber; }}},
    {"zero-forces", {PassKind::force, true, [](Atom& atom) { atom.force = {}; }}},
    {"flip-last-bit", {PassKind::force, false, [](Atom& a) { a.force.y = flipped(a.force.y, 0); }}},
    {"flip-bit-40", {PassKind::force, false, [](Atom& a) { a.force.y = flipped(a.force.y, 40); }}},
    {"nan-force", {PassKind::force, false, [](Atom& atom) { atom.force.z = notANumber; }}},
    {"nan-velocity", {PassKind::force, false, [](Atom& atom) { atom.velocity.x = notANumber; }}},
    {"nan-energy", {PassKind::force, false, [](Atom& atom) { atom.energy = notANumber; }}},
    {"miscount-pairs", {PassKind::force, false, [](Atom& a) { a.forceReceipt -= 1; }}},
    {"take-next-id", {PassKind::force, false, [](Atom& atom) { atom.id += 1; }}},
    {"hurl", {PassKind::force, false, [](Atom& atom) { atom.velocity.x = 1.5; }}},
    {"nudge", {PassKind::force, false, [](Atom& a) { a.velocity.x = flipped(a.velocity.x, 40); }}},
    {"nudge-from",
     {PassKind::force, true, [](Atom& a) { a.velocity.x = flipped(a.velocity.x, 3); }}},
    {"miscount-faces-from", {PassKind::force, true, [](Atom& atom) { atom.imageY += 1; }}},
    {"shift-origins-from", {PassKind::force, true, [](Atom& a) { a.origin.z += 1e-9; }}},
    {"wrong-stress",
     {PassKind::stress, false, [](Atom& a) { a.shearStress.x = flipped(a.shearStress.x, 0); }}},
    {"wrong-stresses", {PassKind::stress, true, [](Atom& atom) { atom.shearStress.x += 0x1p-10; }}},
    {"swollen-stresses", {PassKind::stress, true, [](Atom& atom) { atom.normalStress.x += 1; }}},
    {"nudged-stresses", {PassKind::stress, true, [](Atom& a) { a.normalStress.x += 0x1p-20; }}},
    {"raise-energies-from", {PassKind::force, true, [](Atom& atom) { atom.energy += 0.125; }}},
    {"warm", {PassKind::force, true, [](Atom& atom) { atom.velocity = atom.velocity * 1.02; }}},
    {"heat", {PassKind::force, true, [](Atom& atom) { atom.velocity = atom.velocity * 2; }}},
};

class Saboteur final : public PairEngine {
 public:
  Saboteur(Sabotage sabotage, System system, std::unique_ptr<PairEngine> engine, Device& backend)
      : sabotage_(std::move(sabotage)),
        system_(std::move(system)),
        engine_(std::move(engine)),
        backend_(backend) {}

  TileBudget tileBudget(const TileDemand& demand) const override {
    return engine_->tileBudget(demand);
  }
  bool buildLists(const TileView& tiles, const AtomView& atoms) override {
    TileView searched = tiles;
    // Its squared radius is 14% short.
    if (sabotage_.fault == "short-search-from" && finishedStep_ + 1 >= sabotage_.step) {
      searched.searchRadius *= std::sqrt(0.86F);
      announce(sabotage_, finishedStep_ + 1);
    }
    return engine_->buildLists(searched, atoms);
  }

  std::array<int, 2> endListLengths(const TileView& tiles, int tile) override {
    return engine_->endListLengths(tiles, tile);
  }
  bool readsImages(std::size_t atoms) const override { return engine_->readsImages(atoms); }
  /// So that a GPU judges the damage by itself, as it does in a batch of steps.
  RunAhead runAhead() const override {
    return sabotage_.fault == "none" ? engine_->runAhead()
                                     : std::min(engine_->runAhead(), RunAhead::oneStep);
  }

  void run(const PassRequest& request, TileRange range, const TileView& tiles,
           const AtomView& atoms) override {
    const bool lasts = sabotage_.fault.ends_with("-from");
    const bool due = lasts ? request.step >= sabotage_.step : request.step == sabotage_.step;
    if (due && skips(request)) {
      announce(sabotage_, request.step);
    } else if (due && sabotage_.fault == "skip-tile" && range.end - range.first > 1) {
      engine_->run(request, {range.first + 1, range.end}, tiles, atoms);
      announce(sabotage_, request.step);
    } else {
      engine_->run(request, range, tiles, atoms);
    }
    if (range.end < tiles.count) return;  // the pass has a second launch
    if (due && system_.potential.hasSiteEnergies()) {
      if (damageSites(request, atoms, tiles.ownedAtoms)) announce(sabotage_, request.step);
    } else if (due) {
      HostCopy copy(backend_, atoms, tiles.ownedAtoms, request, system_.potential.hasEarlierPass());
      if (damage(request.kind, copy.atoms)) {
        copy.writeBack();
        announce(sabotage_, request.step);
      }
    }
    if (request.kind == PassKind::force) {
      finishedStep_ = request.step;
      armMessages(sabotage_, request.step + 1);
    }
  }

 private:
  bool skips(const PassRequest& request) const {
    const std::string& fault = sabotage_.fault;
    if (fault == "skip-step") return true;
    if (request.kind == PassKind::force) return fault == "skip-force";
    if (request.kind == PassKind::stress) return fault == "skip-stress";
    return fault == "skip-density" ||
           (fault == "skip-repeated-density" && request.step == finishedStep_);
  }

  /// After a pass of site energies, the forces and stresses are still sums of shares.
  bool damageSites(const PassRequest& request, const AtomView& atoms, std::size_t owned) const {
    const std::string& fault = sabotage_.fault;
    const bool ofStress = request.kind == PassKind::stress;
    if (ofStress != (fault.find("stress") != fault.npos)) return false;
    std::vector<std::uint64_t> sums(request.sums.atoms);  // of the first component
    std::vector<double> energies(owned);
    backend_.copy(sums.data(), request.sums.words, sums.size() * sizeof sums[0]);
    backend_.copy(energies.data(), atoms.energy, owned * sizeof(double));
    if (fault == "lose-share" || fault == "wrong-stress") {
      sums[0] += 1;
    } else if (fault == "misplace-share") {
      sums[0] += 1;
      sums[1] -= 1;
    } else if (fault == "lose-ghosts-shares" || fault == "lose-ghosts-stresses") {
      std::fill(sums.begin() + static_cast<std::ptrdiff_t>(owned), sums.end(), 0);
    } else if (fault == "double-shares-from") {
      for (std::uint64_t& sum : sums) sum *= 2;
    } else if (fault == "raise-energies-from") {
      for (double& energy : energies) energy += 0.125;
    } else {
      return false;
    }
    backend_.copy(request.sums.words, sums.data(), sums.size() * sizeof sums[0]);
    backend_.copy(atoms.energy, energies.data(), owned * sizeof(double));
    return true;
  }

  void reseal(Atom& atom) const {
    const std::uint32_t pairs = system_.potential.hasEarlierPass() ? atom.pairReceipt.pairs() : 0;
    const std::uint32_t stamp = PairReceipt::stampOf(sabotage_.step);
    atom.forceReceipt = forceReceipt(stamp, pairs, atom.force);
    atom.stressReceipt = stressReceipt(stamp, pairs, {atom.normalStress, atom.shearStress});
  }

  /// Returns whether it did any.
  bool damage(PassKind after, std::vector<Atom>& atoms) const {
    const std::string& fault = sabotage_.fault;
    if (fault == "drop-one-side" || fault == "drop-both-sides") {
      if (after == PassKind::force) dropPair(atoms, fault == "drop-both-sides");
      return after == PassKind::force;
    }
    const std::size_t suffix = fault.find("-resealed");
    const auto found = damages.find(fault.substr(0, suffix));
    if (found == damages.end() || found->second.after != after) return false;
    bool done = false;
    for (Atom& atom : atoms) {
      if (!found->second.everyAtom && atom.id != sabotage_.atom) continue;
      found->second.apply(atom);
      if (suffix != fault.npos) reseal(atom);
      done = true;
    }
    return done;
  }

  /// Leaves what both passes would have, had the lists lacked the pair of the victim and the atom
  /// with the next id. For one rank and one species.
  void dropPair(std::vector<Atom>& atoms, bool bothSides) const {
    std::vector<AtomState> states;
    for (const Atom& atom : atoms) states.push_back({.id = atom.id, .position = atom.position});
    NeighborTable table = searchAllPairs(states, system_.box, system_.potential.cutoff + 0.01);
    const auto drop = [&](std::uint64_t from, std::uint64_t id) {
      const auto holder = std::ranges::find(states, from, &AtomState::id) - states.begin();
      std::erase_if(table.at(holder), [&](const Neighbor& n) { return states[n.atom].id == id; });
    };
    drop(sabotage_.atom, sabotage_.atom + 1);
    if (bothSides) drop(sabotage_.atom + 1, sabotage_.atom);

    const HostEvaluator evaluator(system_.potential, system_.settings.precision);
    const std::vector<AtomResult> results = computeAll(*evaluator, states, table);
    for (std::size_t i = 0; i < atoms.size(); ++i) {
      const auto& [force, density, energy, virial, pairs, stress] = results[i];
      Atom& atom = atoms[i];
      atom.force = force;
      atom.density = density;
      atom.energy = energy;
      atom.virial = virial;
      atom.pairReceipt = PairReceipt(PairReceipt::stampOf(sabotage_.step), pairs);
      reseal(atom);
    }
  }

  Sabotage sabotage_;
  System system_;
  std::unique_ptr<PairEngine> engine_;
  Device& backend_;
  std::int64_t finishedStep_ = -1;
};

}  // namespace

void announce(const Sabotage& sabotage, std::int64_t step) {
  fmt::print(stderr, "injected {} at step {}\n", sabotage.fault, step);
}

std::unique_ptr<PairEngine> makeSaboteur(const Sabotage& sabotage, const System& system,
                                         std::unique_ptr<PairEngine> engine, Device& backend) {
  return std::make_unique<Saboteur>(sabotage, system, std::move(engine), backend);
}

}  // namespace comd
