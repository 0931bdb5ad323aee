#include "checks/turn_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "physics/rigid_motion.hpp"
#include "physics/unwrapping.hpp"

namespace comd {
namespace {

/// How much of the atoms' mean-square displacement the best rigid turn explains.
double shareOfTurn(std::span<const AtomState> atoms, const Box& box) {
  const double each = 1.0 / static_cast<double>(atoms.size());
  Vec3 centre, firstCentre;
  for (const AtomState& atom : atoms) {
    centre = centre + unwrappedPosition(atom, box) * each;
    firstCentre = firstCentre + atom.origin * each;
  }
  std::array<Vec3, 3> overlap;  // Σ now⊗first, by rows
  double squared = 0;
  for (const AtomState& atom : atoms) {
    const Vec3 now = unwrappedPosition(atom, box) - centre, first = atom.origin - firstCentre;
    for (int row = 0; row < 3; ++row) overlap[row] = overlap[row] + first * now[row];
    squared += dot(now - first, now - first);
  }
  // Turning the atoms back raises the trace of that matrix, and takes twice as much off the
  // squares. The best angle about one axis has a closed form, so the axes take turns.
  double explained = 0;
  for (int turn = 0; turn < 60; ++turn) {
    const int a = turn % 3, b = (turn + 1) % 3;
    const double along = overlap[a][a] + overlap[b][b], across = overlap[b][a] - overlap[a][b];
    const double best = std::hypot(along, across);
    if (best == 0) continue;
    const Vec3 first = overlap[a], second = overlap[b];
    overlap[a] = (first * along + second * across) * (1 / best);
    overlap[b] = (second * along - first * across) * (1 / best);
    explained += 2 * (best - along);
  }
  return squared > 0 ? explained / squared : 0;
}

}  // namespace

void TurnWatch::observe(const Measurement& now) {
  if (now.msd.empty() || turnedAt_ || setup_.settings.minimize) return;
  // A cluster may spin in a periodic box too, but a few atoms of a crystal can seem to by chance.
  constexpr std::uint64_t few = 32;
  if (freeAxesOf(now.box).empty() && now.atoms < few) return;
  const double largest = std::ranges::max(now.msd);
  if (largest < nextLook_) return;
  nextLook_ = 1.25 * largest;

  std::vector<AtomState> mine;
  for (const AtomRecord& atom : probe_.atomsIn(Sample(0, 256, now.atoms)))
    mine.push_back(atom.state);
  std::vector<AtomState> sample = setup_.ranks.gathered<AtomState>(mine);
  std::ranges::sort(sample, {}, &AtomState::id);
  if (shareOfTurn(sample, now.box) > 0.5) turnedAt_ = now.step;
}

void TurnWatch::judge(Verdict& verdict) const {
  if (!turnedAt_) return;
  verdict.warn(fmt::format(
      "step {}: the mean-square displacement is mostly a rigid turn of the sample; --stop-drift "
      "stops the spin of a cluster or wire in an open box, and csvr does not start it again",
      *turnedAt_));
}

}  // namespace comd
