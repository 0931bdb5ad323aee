#include "checks/audit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "checks/column_search.hpp"

namespace comd {
namespace {

Region boundsOf(std::span<const AtomRecord> atoms) {
  Region bounds{atoms[0].state.position, atoms[0].state.position};
  for (const AtomRecord& atom : atoms) {
    for (int axis = 0; axis < 3; ++axis) {
      bounds.low[axis] = std::min(bounds.low[axis], atom.state.position[axis]);
      bounds.high[axis] = std::max(bounds.high[axis], atom.state.position[axis]);
    }
  }
  return bounds;
}

std::string difference(const AtomRecord& atom, const AtomResult& host) {
  const AtomResult& found = atom.result;
  const auto says = [&](const char* what, auto theirs, auto ours) {
    return fmt::format("the {} of atom {} is {}, but the host finds {}", what, atom.state.id,
                       theirs, ours);
  };
  const auto text = [](const Vec3& v) { return fmt::format("({}, {}, {})", v.x, v.y, v.z); };
  if (found.pairs != host.pairs) return says("pair count", found.pairs, host.pairs);
  if (found.density != host.density) return says("density", found.density, host.density);
  if (found.energy != host.energy) return says("energy", found.energy, host.energy);
  if (found.force != host.force) return says("force", text(found.force), text(host.force));
  return says("virial", found.virial, host.virial);
}

}  // namespace

void Auditor::checkSample(Simulation& simulation, std::int64_t step) const {
  const std::vector<AtomRecord> sample = simulation.atoms(sampleSize);
  std::vector<Group> groups;
  groups.reserve(sample.size());
  for (const AtomRecord& atom : sample) groups.emplace_back(&atom, 1);
  check(simulation, step, groups, nullptr);
}

void Auditor::checkAll(Simulation& simulation, std::int64_t step, std::span<const AtomRecord> atoms,
                       VirialTensor* virial) const {
  check(simulation, step, std::vector<Group>(atoms.empty() ? 0 : 1, atoms), virial);
  if (virial != nullptr) *virial = setup_.ranks.merged(*virial);
}

std::vector<std::vector<AtomState>> Auditor::gatherAround(Simulation& simulation,
                                                          const std::vector<Group>& groups) const {
  struct Request {
    Region region;  // in the coordinates of the rank that is asked
    Vec3 shift;     // from there to the asker's
    int asker, group;
  };
  struct Reply {
    AtomState atom;
    int group;
  };
  // A force depends on the neighbours' densities, and so on their neighbours. Since the last
  // rebuild, an atom may have strayed from its rank's region by up to half a skin.
  const double depth = (setup_.potential.embeds ? 2 : 1) * radius();
  std::map<int, std::vector<Request>> requests;
  for (int group = 0; group < std::ssize(groups); ++group) {
    const Region around = boundsOf(groups[group]).grown(depth);
    for (const auto& [rank, shift] : setup_.domains.overlapping(around.grown(setup_.skin + 0.01))) {
      requests[rank].push_back({around.shifted(Vec3{} - shift), shift, setup_.ranks.rank(), group});
    }
  }

  const std::vector<Request> received = setup_.ranks.route(requests);
  std::vector<Region> regions;
  regions.reserve(received.size());
  for (const Request& request : received) regions.push_back(request.region);
  std::map<int, std::vector<Reply>> replies;
  for (const AtomState& atom : simulation.atomsWithin(regions)) {
    for (const Request& request : received) {
      if (!request.region.contains(atom.position)) continue;
      Reply& reply = replies[request.asker].emplace_back(Reply{atom, request.group});
      reply.atom.position = atom.position + request.shift;
    }
  }

  std::vector<std::vector<AtomState>> clusters(groups.size());
  for (const Reply& reply : setup_.ranks.route(replies))
    clusters[reply.group].push_back(reply.atom);
  return clusters;
}

void Auditor::check(Simulation& simulation, std::int64_t step, const std::vector<Group>& groups,
                    VirialTensor* virial) const {
  std::vector<std::vector<AtomState>> clusters = gatherAround(simulation, groups);
  const auto firstMismatch = [&](Group group, std::vector<AtomState>& cluster) -> std::string {
    const ColumnSearch search(cluster, radius());
    std::vector<std::size_t> targets;
    for (const AtomRecord& atom : group) {
      targets.push_back(search.find(atom.state));
      if (targets.back() == cluster.size()) {
        return fmt::format("atom {} is not where its rank's region is", atom.state.id);
      }
    }
    const std::vector<AtomResult> results =
        computePlainly(*evaluator_, cluster, targets, std::cref(search), virial);
    for (std::size_t k = 0; k < group.size(); ++k) {
      if (results[k] != group[k].result) return difference(group[k], results[k]);
    }
    return {};
  };
  std::vector<std::string> found(groups.size());
  const auto checkShare = [&](Share share) {
    for (std::size_t k = share.first(groups.size()); k < share.end(groups.size()); ++k) {
      found[k] = firstMismatch(groups[k], clusters[k]);
    }
  };
  groups.size() > 1 ? onEachThread(checkShare) : checkShare({});  // one group shares out its atoms
  std::erase(found, "");
  const std::string mismatch = setup_.ranks.firstNonEmpty(found.empty() ? "" : found[0]);
  if (!mismatch.empty()) throw CheckFailure(step, mismatch);
}

}  // namespace comd
