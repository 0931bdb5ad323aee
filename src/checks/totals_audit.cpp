#include "checks/totals_audit.hpp"

#include <fmt/core.h>

#include "checks/plain_step.hpp"

namespace comd {
namespace {

template <class Number>
[[noreturn]] void fail(const Measurement& now, const char* what, Number found, Number host) {
  throw CheckFailure(now.step,
                     fmt::format("the {} is {}, but the host finds {}", what, found, host));
}

struct Recount : RowTally {
  Triple<WideSum> momentum;

  void merge(const Recount& other) {
    RowTally::merge(other);
    for (int axis = 0; axis < 3; ++axis) momentum[axis] += other.momentum[axis];
  }
};

}  // namespace

void auditTotals(const RunSetup& setup, std::span<const AtomRecord> atoms, const Measurement& now) {
  const PlainStep plain(setup);
  Recount host;
  for (auto [atom, result] : atoms) {
    const double mass = plain.massOf(atom);
    host.potential += WideSum(result.energy);
    host.kinetic += WideSum(0.5 * mass * dot(atom.velocity, atom.velocity));
    host.virial += WideSum(result.virial);
    for (int axis = 0; axis < 3; ++axis) host.momentum[axis] += WideSum(mass * atom.velocity[axis]);
    atom.position = setup.domains.box().wrap(atom.position);
    host.checksum += stateHash(atom);
  }
  host = setup.ranks.merged(host);
  const auto require = [&](const char* what, auto found, auto recounted) {
    if (found != recounted) fail(now, what, found, recounted);
  };
  require("potential energy", now.potential, host.potential.value());
  require("kinetic energy", now.kinetic, host.kinetic.value());
  require("virial", now.virial, host.virial.value() / 2);
  require("sum of the atoms' hashes", now.checksum, host.checksum);

  if (now.step != setup.initial.step || !setup.initial.temperature) return;
  const double rounding = 1e-7 * (1 + std::sqrt(now.kinetic * static_cast<double>(now.atoms)));
  for (int axis = 0; axis < 3; ++axis) {
    const double momentum = host.momentum[axis].value();  // eV·fs/Å
    if (std::abs(momentum) > rounding) fail(now, "momentum to start with", 0.0, momentum);
  }
}

void auditTemperature(const RunSetup& setup, const Measurement& now) {
  if (!setup.initial.temperature || now.atoms == 1) return;  // a lone atom is at rest
  const double wanted = *setup.initial.temperature;
  const double found = now.kinetic / (1.5 * units::boltzmann * static_cast<double>(now.atoms));
  if (std::abs(found - wanted) > 1e-9 * (1 + wanted))
    fail(now, "temperature to start with", wanted, found);
}

void auditPressure(const RunSetup& setup, const Measurement& now, double temperature,
                   double pressure) {
  const double perVolume = units::gigapascals / setup.domains.box().volume();
  const double ideal = static_cast<double>(now.atoms) * units::boltzmann * temperature * perVolume;
  const double ofPairs = -now.virial / 3 * perVolume;
  if (std::abs(pressure - (ideal + ofPairs)) > 1e-12 * (ideal + std::abs(ofPairs)))
    fail(now, "pressure", pressure, ideal + ofPairs);
}

}  // namespace comd
