#include "checks/force_audit.hpp"

#include <algorithm>
#include <utility>

#include "checks/column_search.hpp"
#include "checks/virial_rounding.hpp"
#include "physics/site_evaluator.hpp"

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
                   .position = candidate.position + request.shift,
                   .groups = candidate.groups});
  }
}

}  // namespace

ForceAudit::ForceAudit(const RunSetup& setup) : setup_(setup) {
  const Potential& potential = setup.potential;
  if (potential.makeEvaluator)
    evaluator_ = potential.makeEvaluator(setup.settings.precision, tables_.placer());
  if (potential.hasSiteEnergies())
    sites_ = std::make_shared<const SiteEvaluator>(
        potential.makeSiteEvaluator(setup.settings.precision, tables_.placer()));
}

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
  complete(group);
  const auto orderOf = [&](std::uint64_t id) {
    return group.sample ? group.sample->ticket(id) : id;
  };
  const ColumnSearch search(group.surroundings, radius());
  std::vector<std::size_t> targets;
  for (const auto& [state, found] : group.atoms) {
    targets.push_back(search.find(state));
    if (targets.back() == group.surroundings.size())
      return {orderOf(state.id), state.id, "{atom} is not where its rank's region is"};
  }
  Mismatch first;
  const auto compare = [&](std::size_t k, const AtomResult& host, const VirialTensor& pairs) {
    const auto& [state, found] = group.atoms[k];
    if (virial != nullptr) virial->merge(pairs);
    if (orderOf(state.id) < first.order)
      first.merge({orderOf(state.id), state.id, problemWith(found, host, pairs, status)});
  };
  const auto computeWith = [&](const auto& evaluator) {
    computePlainly(evaluator, group.surroundings, targets, std::cref(search),
                   {status.wide, status.hasStress, virial != nullptr}, compare);
  };
  sites_ ? computeWith(*sites_) : computeWith(evaluator());
  return first;
}

std::string ForceAudit::problemWith(const AtomResult& found, const AtomResult& host,
                                    const VirialTensor& pairs, const StepStatus& status) const {
  const AtomResult expected =
      status.measured ? host : AtomResult{.force = host.force, .stress = host.stress};
  if (found != expected) return difference(found, expected);
  // A site energy's virial is not shared out as its stress is, so only their totals agree.
  if (!status.measured || sites_) return {};

  // The host shares the passes' code, but sums the tensor without it.
  const auto& sums = pairs.sums;
  const double rounding =
      virialRounding(setup_.settings.precision, status.wide, host.pairs, host.virial);  // eV
  const double trace = sums[0].value() + sums[4].value() + sums[8].value();
  if (!(std::abs(host.virial - trace) <= rounding))
    return disagreement("virial", host.virial, trace);
  for (int k = 0; status.hasStress && k < componentCount; ++k) {
    const double plain = sums[3 * rowOf(k) + columnOf(k)].value();
    if (!(std::abs(host.stress[k] - plain) <= rounding))
      return disagreement("stress", host.stress[k], plain);
  }
  return {};
}

}  // namespace comd
