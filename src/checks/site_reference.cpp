// The plain way for site energies: one atom at a time, on the host, with all of an atom's shares
// added up in one place.
#include <algorithm>
#include <unordered_map>

#include "checks/host_atoms.hpp"
#include "physics/site_passes.hpp"
#include "support/atomics.hpp"

namespace comd {
namespace {

/// Slot 0 is the atom, and its neighbours follow.
template <class Pass>
class PlainTile {
  using Real = typename Pass::Real;

 public:
  /// `keepers` has, for each atom, the one image of it that collects its shares.
  PlainTile(const Pass& pass, const HostAtoms& host, const ShareSums& sums,
            const std::vector<std::size_t>& keepers, std::size_t atom,
            std::vector<Neighbor> neighbors)
      : pass_(pass),
        atoms_(host.view()),
        sums_(sums),
        keepers_(keepers),
        members_(std::move(neighbors)) {
    std::ranges::sort(members_, [&](const Neighbor& a, const Neighbor& b) {
      return comesBefore(atoms_.id[a.atom], placeOf(a), atoms_.id[b.atom], placeOf(b));
    });
    members_.insert(members_.begin(), {atom, {}});
    for (const Neighbor& member : members_)
      sites_.push_back(Site<Real>::at(placeOf(member), pass.siteOf(atoms_, member.atom, 0).tag));
  }

  void run() const {
    const int count = static_cast<int>(members_.size()) - 1;
    const int rows = Workspace<Real>::shortlistRows(count);
    std::vector<Slots<Real>> slots(count + 2 * rows);
    std::vector<Real> notes(Pass::notesPerNeighbor * count);
    for (int k = 0; k < count; ++k) slots[k] = {static_cast<std::uint16_t>(k + 1)};
    const Workspace<Real> workspace{{{{&slots[count], 1}, {&slots[count + rows], 1}}},
                                    {notes.data(), 1}};
    pass_.run(Environment<Real, PlainTile>(*this, {0}, {{slots.data(), 1}, count}, workspace),
              *this, 1, atoms_, [&](int slot) { return members_[slot].atom; });
  }

  Site<Real> gather(const Slots<Real>& slot) const { return sites_[slot[0]]; }
  void add(const Slots<Real>& slot, const std::array<WordOf<Real>, Pass::components>& words) const {
    for (int k = 0; k < Pass::components; ++k)
      AtomicSum::add(sums_.at(k, keepers_[members_[slot[0]].atom]), ShareSums::widened(words[k]));
  }

 private:
  Vec3 placeOf(const Neighbor& member) const { return atoms_.position[member.atom] + member.shift; }

  const Pass& pass_;
  const AtomView& atoms_;
  ShareSums sums_;
  const std::vector<std::size_t>& keepers_;
  std::vector<Neighbor> members_;
  std::vector<Site<Real>> sites_;
};

}  // namespace

void computePlainly(const SiteEvaluator& evaluator, std::span<const AtomState> atoms,
                    std::span<const std::size_t> targets, const NeighborSearch& search,
                    const PlainRequest& request, const TakeResult& take) {
  const HostAtoms host(atoms);
  // All that give a target a share are within its first shell. One image of each stands for all.
  const FirstShell shell(atoms, targets, search);
  std::unordered_map<std::uint64_t, std::size_t> withId;
  for (const std::size_t i : targets) withId.emplace(atoms[i].id, i);
  std::vector<std::size_t> keepers(atoms.size());
  for (std::size_t i = 0; i < atoms.size(); ++i)
    keepers[i] = withId.try_emplace(atoms[i].id, i).first->second;

  for (const PassKind kind : {PassKind::force, PassKind::stress}) {
    if (kind == PassKind::stress && !request.stress && !request.tensor) break;
    std::vector<std::uint64_t> words(componentCount * atoms.size());
    const PassRequest pass{
        .kind = kind, .measure = true, .wide = request.wide, .sums = {words.data(), atoms.size()}};
    std::function<void(std::size_t, const std::vector<Neighbor>&)> sum;
    std::optional<ShareCollector> collect;
    visitSitePass(evaluator, pass, [&]<class Pass>(const Pass& made) {
      collect.emplace(pass, isDouble<typename Pass::Real> ? Precision::fp64 : Precision::mixed);
      sum = [&, made](std::size_t k, const std::vector<Neighbor>& neighbors) {
        PlainTile<Pass>(made, host, pass.sums, keepers, shell.atoms[k], neighbors).run();
      };
    });
    withNeighbors(shell.atoms, search, sum);
    for (const std::size_t i : targets) (*collect)(host.view(), i);
  }
  for (std::size_t k = 0; k < targets.size(); ++k) {
    VirialTensor tensor;
    for (int component = 0; request.tensor && component < componentCount; ++component) {
      const int row = rowOf(component), column = columnOf(component);
      tensor.sums[3 * row + column] = tensor.sums[3 * column + row] =
          WideSum(host.view().stress(targets[k])[component]);
    }
    take(k, host.view().result(targets[k], request.stress), tensor);
  }
}

}  // namespace comd
