#include "checks/reference.hpp"

#include <atomic>
#include <unordered_map>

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

  /// Gives an image the results that a pass reads of a neighbour.
  void copyToImage(std::size_t atom, std::size_t image) const {
    for (const ColumnInfo& column : allColumns()) {
      for (int axis = 0; column.ghosts && !column.isState() && axis < column.arrays; ++axis) {
        std::byte* array = column.arrayIn(view_, axis);
        std::copy_n(array + atom * column.width, column.width, array + image * column.width);
      }
    }
  }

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

/// Calls `work(k, the neighbours of chosen[k])` for each k.
template <class Work>
void withNeighbors(std::span<const std::size_t> chosen, const NeighborSearch& search,
                   const Work& work) {
#pragma omp parallel if (chosen.size() > 256)
  {
    std::vector<Neighbor> neighbors;
#pragma omp for
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      neighbors.clear();
      search(chosen[k], neighbors);
      work(k, neighbors);
    }
  }
}

/// The targets' forces depend on the earlier pass of these. In a small box most are images, which
/// have the same results as the atom.
struct FirstShell {
  std::vector<std::size_t> atoms;                           // the targets, and one of each other id
  std::vector<std::pair<std::size_t, std::size_t>> images;  // one of those, and an image of it

  FirstShell(std::span<const AtomState> all, std::span<const std::size_t> targets,
             const NeighborSearch& search)
      : atoms(targets.begin(), targets.end()) {
    std::vector<std::atomic<bool>> isNeighbor(all.size());
    withNeighbors(targets, search, [&](std::size_t /*k*/, const std::vector<Neighbor>& neighbors) {
      for (const Neighbor& other : neighbors)
        isNeighbor[other.atom].store(true, std::memory_order_relaxed);
    });
    std::unordered_map<std::uint64_t, std::size_t> withId;
    for (const std::size_t i : targets) {
      withId.emplace(all[i].id, i);
      isNeighbor[i] = false;
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (!isNeighbor[i]) continue;
      const auto [known, isNew] = withId.try_emplace(all[i].id, i);
      if (isNew) atoms.push_back(i);
      if (!isNew) images.emplace_back(known->second, i);
    }
  }
};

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
