#include "checks/force_audit.hpp"

#include <algorithm>
#include <utility>

#include "checks/column_search.hpp"
#include "checks/virial_rounding.hpp"

namespace comd {
namespace {

Region boundsOf(std::span<const AtomRecord> atoms) {
  Bounds bounds;
  for (const AtomRecord& atom : atoms) bounds.add(atom.state.position);
  return bounds.region;
}

std::string difference(const AtomResult& found, const AtomResult& host) {
  if (found.pairs != host.pairs) return disagreement("pair count", found.pairs, host.pairs);
  if (found.density != host.density) return disagreement("density", found.density, host.density);
  if (found.energy != host.energy) return disagreement("energy", found.energy, host.energy);
  if (found.force != host.force)
    return disagreement("force", inFull(found.force), inFull(host.force));
  if (found.stress != host.stress)
    return disagreement("stress", inFull(found.stress), inFull(host.stress));
  return disagreement("virial", found.virial, host.virial);
}

template <class Take>
void answer(const ForceAudit::Request& request, const std::vector<NearbyAtom>& candidates,
            double depth, const Take& take) {
  for (const NearbyAtom& candidate : candidates) {
    if (!request.region.isNear(candidate.position, depth)) continue;
    take(AtomState{.id = candidate.id,
                   .species = candidate.species,
                   .position = candidate.position + request.shift});
  }
}

}  // namespace

void ForceAudit::gather(AtomProbe& probe, std::vector<Group>& groups) const {
  struct Reply {
    AtomState atom;
    int group;
  };
  // Since the last rebuild, an atom may have strayed from its rank's region by up to half a skin,
  // and the box may have changed.
  const Box box = probe.status().box;
  const Deformation back{box, probe.domains().box()};
  std::map<int, std::vector<Request>> requests;
  for (int group = 0; group < std::ssize(groups); ++group) {
    const Region bounds = boundsOf(groups[group].atoms);
    for (const auto& image : probe.domains().overlapping(
             back.around(bounds.grown(depth())).grown(setup_.skin + 0.01))) {
      const Vec3 shift = box.shiftOf(image.count);
      requests[image.rank].push_back(
          {bounds.shifted(Vec3{} - shift), shift, setup_.ranks.rank(), group});
    }
  }

  const std::vector<Request> received = setup_.ranks.route(requests);
  std::vector<Region> regions;
  regions.reserve(received.size());
  for (const Request& request : received) regions.push_back(request.region);
  const auto candidates =
      std::make_shared<const std::vector<NearbyAtom>>(probe.atomsNear(regions, depth()));
  std::map<int, std::vector<Reply>> replies;
  for (const Request& request : received) {
    if (request.asker == setup_.ranks.rank()) {
      groups[request.group].unanswered.push_back(request);
      groups[request.group].candidates = candidates;
      continue;
    }
    answer(request, *candidates, depth(), [&](const AtomState& atom) {
      replies[request.asker].push_back({atom, request.group});
    });
  }

  for (const Reply& reply : setup_.ranks.route(replies))
    groups[reply.group].surroundings.push_back(reply.atom);
}

void ForceAudit::complete(Group& group) const {
  for (const Request& request : std::exchange(group.unanswered, {})) {
    answer(request, *group.candidates, depth(),
           [&](const AtomState& atom) { group.surroundings.push_back(atom); });
  }
  group.candidates.reset();
}

Mismatch ForceAudit::recompute(Group& group, const StepStatus& status, VirialTensor* virial) const {
  const bool measured = status.measured;
  complete(group);
  const ColumnSearch search(group.surroundings, radius());
  Mismatch first;
  std::vector<std::size_t> targets;
  for (const AtomRecord& atom : group.atoms) {
    targets.push_back(search.find(atom.state));
    if (targets.back() == group.surroundings.size())
      return {atom.state.id, atom.state.id, "{atom} is not where its rank's region is"};
  }
  VirialTensor tensor;
  const std::vector<AtomResult> results =
      computePlainly(*evaluator_, group.surroundings, targets, std::cref(search),
                     {status.wide, status.hasStress}, measured ? &tensor : nullptr);
  if (virial != nullptr) virial->merge(tensor);
  for (std::size_t k = 0; k < results.size(); ++k) {
    const auto& [state, found] = group.atoms[k];
    const AtomResult host =
        measured ? results[k] : AtomResult{.force = results[k].force, .stress = results[k].stress};
    if (found != host && state.id < first.order)
      first = {state.id, state.id, difference(found, host)};
  }
  if (!measured || !first.reason.empty()) return first;

  // The host shares the passes' code, but sums the tensor without it.
  const double trace = tensor.sums[0].value() + tensor.sums[4].value() + tensor.sums[8].value();
  double sum = 0, rounding = 0;  // eV
  Triangle stress;
  for (const AtomResult& result : results) {
    sum += result.virial;
    stress = stress + result.stress;
    rounding += virialRounding(setup_.settings.precision, status.wide, result.pairs, result.virial);
  }
  const std::uint64_t id = group.atoms[0].state.id;
  const auto compare = [&](std::string what, double found, double host) {
    if (std::abs(found - host) <= rounding) return;
    if (results.size() > 1) what += " on the rank";
    first.merge({id, id, disagreement(what.c_str(), found, host)});
  };
  compare("virial", sum, trace);
  for (int k = 0; status.hasStress && k < componentCount; ++k)
    compare("stress", stress[k], tensor.sums[3 * rowOf(k) + columnOf(k)].value());
  return first;
}

}  // namespace comd
