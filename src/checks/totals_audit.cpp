#include "checks/totals_audit.hpp"

#include <fmt/core.h>

#include <bit>

#include "checks/plain_step.hpp"
#include "physics/trails.hpp"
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
  BySpecies<MeanSquareDisplacement> msd;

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
    if (setup.msd) msd.at(atom.species).add(displacementOf(atom, box));
  }

  void merge(const Recount& other) {
    RowTally::merge(other);
    stress.merge(other.stress);
    flux.merge(other.flux);
    degreesOfFreedom += other.degreesOfFreedom;
    for (int axis = 0; axis < 3; ++axis) momentum[axis] += other.momentum[axis];
    for (int species = 0; species < mostSpecies; ++species) msd[species].merge(other.msd[species]);
  }
};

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
  for (std::size_t species = 0; species < now.msd.size(); ++species)
    require("mean-square displacement", now.msd[species], host.msd[species].value());

  const bool drawn = now.step == setup.initial.step && setup.initial.temperature;
  if (!drawn || setup.initial.freedom().holdsAny()) return;
  const double rounding = 1e-7 * (1 + std::sqrt(now.kinetic * static_cast<double>(now.atoms)));
  for (int axis = 0; axis < 3; ++axis) {
    const double momentum = host.momentum[axis].value();  // eV·fs/Å
    if (std::abs(momentum) > rounding) fail(now, "momentum to start with", 0.0, momentum);
  }
}

void auditTemperature(const RunSetup& setup, const Measurement& now) {
  if (!setup.initial.temperature || now.atoms == 1) return;  // a lone atom is at rest
  if (now.degreesOfFreedom == 0) return;
  const double wanted = *setup.initial.temperature;
  const double found =
      2 * now.kinetic / (units::boltzmann * static_cast<double>(setup.initial.freedom().degrees()));
  if (std::abs(found - wanted) > 1e-9 * (1 + wanted))
    fail(now, "temperature to start with", wanted, found);
}

void auditPressure(const RunSetup& setup, const Measurement& now, double temperature,
                   double pressure) {
  const double perVolume = units::gigapascals / now.box.volume();
  const double ideal = static_cast<double>(setup.initial.freedom().degrees()) / 3 *
                       units::boltzmann * temperature * perVolume;
  const double ofPairs = -now.virial / 3 * perVolume;
  if (std::abs(pressure - (ideal + ofPairs)) > 1e-12 * (ideal + std::abs(ofPairs)))
    fail(now, "pressure", pressure, ideal + ofPairs);
}

void auditTrace(const Measurement& now, const Triangle& virial) {
  const double rounding = 0.01 * static_cast<double>(now.atoms) + 1e-4 * std::abs(now.virial);
  if (std::abs(trace(virial) - now.virial) > rounding)
    fail(now, "trace of the virial tensor", trace(virial), now.virial);
}

void auditMinimum(const RunSetup& setup, std::span<const AtomRecord> atoms, const Measurement& now,
                  const Descent& descent) {
  double squared = 0;
  for (const auto& [atom, result] : atoms) {
    const Vec3 force = freePart(result.force, atom.held);
    squared = std::max(squared, dot(force, force));
  }
  const double force = std::sqrt(setup.ranks.max(squared));
  if (force != descent.largestForce) fail(now, "largest force", descent.largestForce, force);
  double stress = 0;
  if (setup.method.load && now.tensors) {
    const double volume = now.box.volume();
    const Triangle excess = forceOnCell(*setup.method.load, now.tensors->virial * -1, volume);
    for (int k = 0; k < componentCount; ++k)
      stress = std::max(stress, std::abs(excess[k]) / volume * units::gigapascals);
  }
  if (std::abs(stress - descent.largestStress) > 1e-12 * stress)
    fail(now, "stress away from its target", descent.largestStress, stress);
  const Tolerances wanted = setup.method.minimize.value_or(Tolerances{});
  const bool met = force < wanted.force && descent.largestStress < wanted.stress;
  if (met != (descent.status == Descent::Status::converged))
    fail(now, "claim to have converged", !met, met);
}

}  // namespace comd
