#include "checks/totals_audit.hpp"

#include <fmt/core.h>

#include <bit>

#include "checks/plain_step.hpp"
#include "checks/virial_rounding.hpp"
#include "physics/rigid_motion.hpp"
#include "physics/unwrapping.hpp"
#include "support/threads.hpp"

namespace comd {
namespace {

template <class Number>
[[noreturn]] void fail(const Measurement& now, const char* what, Number found, Number host) {
  throw CheckFailure(now.step,
                     fmt::format("the {} is {}, but the host finds {}", what, found, host));
}

struct Recount : RowTally {
  Triple<WideSum> momentum;
  TensorSum stress, flux;
  std::uint64_t degreesOfFreedom = 0;
  WideSum totalMass;

  void add(const RunSetup& setup, const AtomRecord& record, const Box& box) {
    const auto& [atom, result] = record;
    const double mass = massOf(setup, atom);
    potential += WideSum(result.energy);
    kinetic += WideSum(0.5 * mass * dot(atom.velocity, atom.velocity));
    virial += WideSum(result.virial);
    for (int axis = 0; axis < 3; ++axis) momentum[axis] += WideSum(mass * atom.velocity[axis]);
    stress.add(result.stress);
    flux.add(outer(atom.velocity) * mass);
    degreesOfFreedom += 3 - std::popcount(atom.held);
    checksum += stateHash(wrapped(atom, box));
    totalMass += WideSum(mass);
    pairs += result.pairs;
  }

  void merge(const Recount& other) {
    RowTally::merge(other);
    stress.merge(other.stress);
    flux.merge(other.flux);
    degreesOfFreedom += other.degreesOfFreedom;
    for (int axis = 0; axis < 3; ++axis) momentum[axis] += other.momentum[axis];
    totalMass += other.totalMass;
  }
};

void auditDisplacements(const RunSetup& setup, std::span<const AtomRecord> atoms,
                        const Measurement& now) {
  const BySpecies<double> weights = weightsOf(setup.potential.elements);
  WeightedMean mean;
  for (const auto& [atom, result] : atoms)
    mean.add(weights.at(atom.species), displacementOf(atom, now.box));
  const Vec3 flow = setup.initial.dof().holdsAny() ? Vec3{} : setup.ranks.merged(mean).value();
  BySpecies<MeanSquareDisplacement> sums;
  for (const auto& [atom, result] : atoms)
    sums[atom.species].add(displacementOf(atom, now.box) - flow);
  for (std::size_t species = 0; species < now.msd.size(); ++species) {
    const double host = setup.ranks.merged(sums[species]).value();
    if (now.msd[species] != host) fail(now, "mean-square displacement", now.msd[species], host);
  }
}

/// With no momentum, the angular momentum is the same about any point. This one is near the atoms.
void auditSpin(const RunSetup& setup, std::span<const AtomRecord> atoms, const Measurement& now) {
  Bounds bounds;
  for (const auto& [atom, result] : atoms) bounds.add(atom.position);
  const Region extent = setup.ranks.merged(bounds).region;
  for (const Vec3& axis : freeAxesOf(now.box)) {
    double spin = 0, scale = 0;  // eV·fs
    for (const auto& [atom, result] : atoms) {
      const Vec3 part = cross(atom.position - extent.low, atom.velocity) * massOf(setup, atom);
      spin += dot(part, axis);
      scale += lengthOf(part);
    }
    spin = setup.ranks.sum(spin);
    if (std::abs(spin) > 1e-4 * (1 + setup.ranks.sum(scale)))
      fail(now, "angular momentum to start with", 0.0, spin);
  }
}

}  // namespace

void auditTotals(const RunSetup& setup, std::span<const AtomRecord> atoms, const Measurement& now) {
  std::vector<Recount> parts(freeThreads());
  onEachThread([&](Share share) {
    Recount part;
    for (std::size_t k = share.first(atoms.size()); k < share.end(atoms.size()); ++k)
      part.add(setup, atoms[k], now.box);
    parts[share.index] = part;
  });
  Recount host;
  for (const Recount& part : parts) host.merge(part);
  host = setup.ranks.merged(host);
  const auto require = [&](const char* what, auto found, auto recounted) {
    if (found != recounted) fail(now, what, found, recounted);
  };
  require("potential energy", now.potential, host.potential.value());
  require("kinetic energy", now.kinetic, host.kinetic.value());
  require("virial", now.virial, host.virial.value() / 2);
  require("sum of the atoms' hashes", now.checksum, host.checksum);
  require("number of degrees of freedom", now.degreesOfFreedom, host.degreesOfFreedom);
  for (int k = 0; now.tensors && k < componentCount; ++k) {
    require("virial tensor", now.tensors->virial[k], host.stress.value()[k] / 2);
    require("kinetic tensor", now.tensors->kinetic[k], host.flux.value()[k]);
  }
  require("count of pairs", now.pairs, host.pairs);
  if (setup.settings.msd) auditDisplacements(setup, atoms, now);

  const bool holdsAny = setup.initial.dof().holdsAny();
  const Vec3 momentum{host.momentum.x.value(), host.momentum.y.value(), host.momentum.z.value()};
  const double ofFlow = dot(momentum, momentum) / (2 * host.totalMass.value());  // eV
  if (now.thermal) {
    const double degrees = static_cast<double>(host.degreesOfFreedom) - (holdsAny ? 0 : 3);
    require("thermostat's number of degrees of freedom", now.thermal->degrees, degrees);
    const double thermal = now.kinetic - (holdsAny ? 0 : ofFlow);
    if (std::abs(now.thermal->kinetic - thermal) > 1e-12 * now.kinetic)
      fail(now, "kinetic energy that the thermostat counts", now.thermal->kinetic, thermal);
  }

  if (now.step != setup.initial.step) return;
  const bool stopped = setup.initial.removesRigidMotion,
             drawn = setup.initial.temperature && !holdsAny;
  const double rounding = 1e-7 * (1 + std::sqrt(now.kinetic * static_cast<double>(now.atoms)));
  for (int axis = 0; drawn && axis < 3; ++axis) {
    if (std::abs(momentum[axis]) > rounding)
      fail(now, "momentum to start with", 0.0, momentum[axis]);
  }
  if (stopped && ofFlow > 1e-9 * now.kinetic + 1e-15)
    fail(now, "energy of the drift to start with", 0.0, ofFlow);
  if (stopped && !holdsAny) auditSpin(setup, atoms, now);
}

void auditTemperature(const RunSetup& setup, const Measurement& now) {
  if (!setup.initial.temperature || now.atoms == 1) return;  // a lone atom is at rest
  if (now.degreesOfFreedom == 0) return;
  const double wanted = *setup.initial.temperature;
  const double found =
      2 * now.kinetic / (units::boltzmann * static_cast<double>(setup.initial.dof().degrees()));
  if (std::abs(found - wanted) > 1e-9 * (1 + wanted))
    fail(now, "temperature to start with", wanted, found);
}

void auditTrace(const RunSetup& setup, const Measurement& now, const Triangle& virial) {
  constexpr std::uint64_t sharesOfAPair = 32;  // with those of a few atoms that screen it
  const std::uint64_t terms = now.pairs * (setup.potential.hasSiteEnergies() ? sharesOfAPair : 1);
  const double rounding = virialRounding(setup.settings.precision, now.wide, terms, now.virial);
  if (std::abs(trace(virial) - now.virial) > rounding)
    fail(now, "trace of the virial tensor", trace(virial), now.virial);
}

void auditMinimum(const RunSetup& setup, std::span<const AtomRecord> atoms, const Measurement& now,
                  const Descent& descent) {
  double squared = 0;
  for (const auto& [atom, result] : atoms) {
    const Vec3 force =
        freePart(setup.settings.needs.pushes ? atom.totalForce : result.force, atom.held);
    squared = std::max(squared, dot(force, force));
  }
  const double force = std::sqrt(setup.ranks.max(squared));
  if (force != descent.largestForce) fail(now, "largest force", descent.largestForce, force);
  double stress = 0;
  if (setup.settings.load() && now.tensors) {
    const double volume = now.box.volume();
    const Triangle excess = forceOnCell(*setup.settings.load(), now.tensors->virial * -1, volume);
    for (int k = 0; k < componentCount; ++k)
      stress = std::max(stress, std::abs(excess[k]) / volume * units::gigapascals);
  }
  if (std::abs(stress - descent.largestStress) > 1e-12 * stress)
    fail(now, "stress away from its target", descent.largestStress, stress);
  const Tolerances wanted = setup.settings.minimize.value_or(Tolerances{});
  const bool met = force < wanted.force && descent.largestStress < wanted.stress;
  if (met != (descent.status == Descent::Status::converged))
    fail(now, "claim to have converged", !met, met);
}

}  // namespace comd
