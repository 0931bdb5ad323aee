#include "checks/reference.hpp"

#include <atomic>

#include "physics/passes.hpp"

namespace comd {
namespace {

/// The arrays that the passes read and write, on the host.
class HostAtoms {
 public:
  explicit HostAtoms(std::span<const AtomState> atoms) {
    for (const ColumnInfo& column : allColumns()) {
      if (column.isState() && !column.ghosts) continue;  // which no pass reads
      for (int axis = 0; axis < column.arrays; ++axis)
        column.setArray(view_, axis, arrays_.emplace_back(atoms.size() * column.width).data());
    }
    for (std::size_t i = 0; i < atoms.size(); ++i) {
#define STATE(Type, name, ...) \
  if (view_.name) ColumnOf<Type>::set(view_.name, i, atoms[i].name);
#define OPTIONAL_STATE STATE
#define RESULT(...)
#include "physics/columns.inc"
    }
  }

  const AtomView& view() const { return view_; }

 private:
  std::vector<std::vector<std::byte>> arrays_;
  AtomView view_{};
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
  pass.finish(atoms, i, sums, inRange, PairReceipt::stampOf(0));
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

/// The targets and their neighbours, on whose earlier pass the targets' forces depend.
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
  const HostAtoms host(atoms);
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
  const std::span<const DeclaredPass> passes = passesOf(evaluator);
  for (const DeclaredPass& earlier : passes.first(passes.size() - 1))
    withNeighbors(surroundings(atoms.size(), targets, search), search, summer(earlier.kind));
  const VirialTensor total = withNeighbors(targets, search, summer(PassKind::force));
  if (virial != nullptr) virial->merge(total);
  if (request.stress) withNeighbors(targets, search, summer(PassKind::stress));

  std::vector<AtomResult> results;
  results.reserve(targets.size());
  for (const std::size_t i : targets) results.push_back(view.result(i, request.stress));
  return results;
}

}  // namespace comd
