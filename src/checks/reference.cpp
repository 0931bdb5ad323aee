#include "checks/reference.hpp"

#include <atomic>

#include "physics/passes.hpp"

namespace comd {
namespace {

/// The arrays that the passes read and write, on the host.
class HostAtoms {
 public:
  explicit HostAtoms(std::span<const AtomState> atoms)
      : count_(atoms.size()),
        numbers_(16 * count_),
        species_(count_),
        densityReceipts_(count_),
        forceReceipts_(2 * count_) {
    for (std::size_t i = 0; i < count_; ++i) {
      view().position.set(i, atoms[i].position);
      species_[i] = static_cast<std::uint8_t>(atoms[i].species);
    }
  }

  AtomView view() {
    const auto column = [&](int k) { return numbers_.data() + k * count_; };
    AtomView view{};
    view.species = species_.data();
    view.position = {column(0), column(1), column(2)};
    view.force = {column(3), column(4), column(5)};
    view.embeddingDerivative = column(6);
    view.density = column(7);
    view.energy = column(8);
    view.virial = column(9);
    view.densityReceipt = densityReceipts_.data();
    view.forceReceipt = forceReceipts_.data();
    view.normalStress = {column(10), column(11), column(12)};
    view.shearStress = {column(13), column(14), column(15)};
    view.stressReceipt = forceReceipts_.data() + count_;
    return view;
  }

 private:
  std::size_t count_;
  std::vector<double> numbers_;
  std::vector<std::uint8_t> species_;
  std::vector<DensityReceipt> densityReceipts_;
  std::vector<std::uint16_t> forceReceipts_;
};

template <class Pass>
void sumAtom(const Pass& pass, const AtomView& atoms, std::size_t i,
             const std::vector<Neighbor>& neighbors, VirialTensor* virial) {
  using Real = typename Pass::Real;
  const DirectReader<decltype(pass.table())> reader{pass.table()};
  const Site<Real> mine = siteOf(pass, atoms, i);
  typename Pass::Sums sums{};
  bool inRange = true;
  for (const auto& [j, shift] : neighbors) {
    const Pair<Real> pair =
        makePair(mine, Site<Real>::at(atoms.position[j] + shift, pass.tag(atoms, j)));
    if (pair.squared > pass.potential.cutoffSquared) continue;
    const Radial<Real> radial = pass.potential.locate(pair.squared);
    const auto terms = pass.terms(pair, radial, true, reader);
    for (int k = 0; k < Pass::sumCount; ++k) sums[k] += terms.mine[k];
    if constexpr (Pass::checksTerms) inRange = inRange && pass.allows(terms.checked, pair.squared);
    if constexpr (Pass::readsSeparations) {
      if (virial == nullptr) continue;
      const double unit = lengthUnit<Real>;
      const double forceOverR = pass.potential.force(radial, pair, reader) * unit * unit;
      for (int k = 0; k < 9; ++k) {
        virial->sums[k] +=
            WideSum(forceOverR * (double{pair.separation[k / 3]} * pair.separation[k % 3]));
      }
    }
  }
  pass.finish(atoms, i, sums, inRange, DensityReceipt::stampOf(0));
}

/// Calls `work(atom, its neighbours, this thread's virial)` for the chosen atoms, and returns the
/// threads' virials merged.
template <class Work>
VirialTensor withNeighbors(std::span<const std::size_t> chosen, const NeighborSearch& search,
                           const Work& work) {
  VirialTensor total;
#pragma omp parallel if (chosen.size() > 256)
  {
    std::vector<Neighbor> neighbors;
    VirialTensor part;
#pragma omp for nowait
    for (const std::size_t atom : chosen) {
      neighbors.clear();
      search(atom, neighbors);
      work(atom, neighbors, part);
    }
#pragma omp critical
    total.merge(part);
  }
  return total;
}

/// The targets and their neighbours, whose densities the targets' forces depend on.
std::vector<std::size_t> surroundings(std::size_t count, std::span<const std::size_t> targets,
                                      const NeighborSearch& search) {
  std::vector<std::atomic<bool>> needed(count);
  withNeighbors(targets, search, [&](std::size_t atom, const auto& neighbors, VirialTensor&) {
    needed[atom].store(true, std::memory_order_relaxed);
    for (const Neighbor& other : neighbors)
      needed[other.atom].store(true, std::memory_order_relaxed);
  });
  std::vector<std::size_t> atoms;
  for (std::size_t i = 0; i < count; ++i) {
    if (needed[i]) atoms.push_back(i);
  }
  return atoms;
}

}  // namespace

std::vector<AtomResult> computePlainly(const Evaluator& evaluator, std::span<const AtomState> atoms,
                                       std::span<const std::size_t> targets,
                                       const NeighborSearch& search, const PlainRequest& request,
                                       VirialTensor* virial) {
  HostAtoms host(atoms);
  const AtomView view = host.view();
  using SumAtom = std::function<void(std::size_t, const std::vector<Neighbor>&, VirialTensor&)>;
  const auto summer = [&](PassKind kind) {
    SumAtom sum;
    visitPass(evaluator, {kind, true, 0, request.wide}, [&](const auto& pass) {
      sum = [=](std::size_t atom, const std::vector<Neighbor>& neighbors, VirialTensor& part) {
        sumAtom(pass, view, atom, neighbors, virial != nullptr ? &part : nullptr);
      };
    });
    return sum;
  };
  if (const SumAtom sumDensity = summer(PassKind::density)) {
    withNeighbors(surroundings(atoms.size(), targets, search), search, sumDensity);
  }
  const VirialTensor total = withNeighbors(targets, search, summer(PassKind::force));
  if (virial != nullptr) virial->merge(total);
  if (request.stress) withNeighbors(targets, search, summer(PassKind::stress));

  std::vector<AtomResult> results;
  results.reserve(targets.size());
  for (const std::size_t i : targets) results.push_back(view.result(i, request.stress));
  return results;
}

}  // namespace comd
