// The time loops and the minimiser, compiled for the CPU.
#include "backend.hpp"

#include "methods/catalog/start.hpp"

std::unique_ptr<comd::Dynamics> comd::openmp::OpenmpBackend::makeDynamics(
    const RunSetup& setup, HaloTransport* transport) {
  return makeDynamicsOn(*this, setup, transport);
}

std::unique_ptr<comd::AnyBackend> comd::openOpenmpBackend(const std::string& simd) {
  return std::make_unique<openmp::OpenmpBackend>(openmp::chooseKernels(simd));
}
