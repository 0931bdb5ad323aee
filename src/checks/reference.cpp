#include "checks/reference.hpp"

#include "checks/host_atoms.hpp"
#include "physics/passes.hpp"

namespace comd {
namespace {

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
  pass.finish(atoms, i, sums, inRange, PairReceipt::stampOf(0));
}

}  // namespace

void computePlainly(const Evaluator& evaluator, std::span<const AtomState> atoms,
                    std::span<const std::size_t> targets, const NeighborSearch& search,
                    const PlainRequest& request, const TakeResult& take) {
  const HostAtoms host(atoms);
  const AtomView view = host.view();
  std::vector<VirialTensor> virials;
  const auto run = [&](PassKind kind, std::span<const std::size_t> chosen) {
    std::function<void(std::size_t, const std::vector<Neighbor>&)> sum;
    visitPass(evaluator, {kind, true, 0, request.wide}, [&](const auto& pass) {
      sum = [&, pass](std::size_t k, const std::vector<Neighbor>& neighbors) {
        sumAtom(pass, view, chosen[k], neighbors, kind == PassKind::force ? &virials[k] : nullptr);
      };
    });
    withNeighbors(chosen, search, sum);
  };
  const std::span<const DeclaredPass> passes = passesOf(evaluator);
  for (const DeclaredPass& earlier : passes.first(passes.size() - 1)) {
    const FirstShell shell(atoms, targets, search);
    run(earlier.kind, shell.atoms);
    for (const auto& [atom, image] : shell.images) host.copyToImage(atom, image);
  }
  constexpr std::size_t batch = 1 << 15;  // the virials of all would take much memory
  for (std::size_t first = 0; first < targets.size(); first += batch) {
    const auto some = targets.subspan(first, std::min(batch, targets.size() - first));
    virials.assign(some.size(), {});
    run(PassKind::force, some);
    if (request.stress) run(PassKind::stress, some);
    for (std::size_t k = 0; k < some.size(); ++k)
      take(first + k, view.result(some[k], request.stress), virials[k]);
  }
}

}  // namespace comd
