#include "gpu_potential.cuh"

namespace comd::cuda {
namespace {

/// Pairs closer than this share of the cutoff, or this distance, are too rare to need speed.
constexpr double rareShare = 0.35;
constexpr double rareDistance = 1.7;  // Å

}  // namespace

GpuPotential::GpuPotential(Device& memory, const Potential& potential, Precision precision)
    : evaluator_(potential.makeEvaluator(precision,
                                         [&](std::span<const std::byte> table) {
                                           return tables_.emplace_back(memory).upload(table);
                                         })),
      cutoff_(potential.cutoff) {
  const SafeZone zone =
      findSafeZone(potential, precision, std::min(rareShare * potential.cutoff, rareDistance));
  std::visit(
      [&]<class Formula>(const Formula& formula) {
        using Real = typename Formula::Real;
        const double squared = zone.closest * zone.closest;
        firstInterval_ = formula.locate(static_cast<Real>(squared)).interval;
        // With room for the rounding of roots.
        zone_ = {sortKeyOf(static_cast<Real>(1.001 * squared)), zone.largestTag};
      },
      evaluator_);
}

GpuPotential::Texture::Texture(const Buffer<std::byte>& table, std::size_t cellBytes) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {
      table.data(),
      cellBytes == 16 ? cudaCreateChannelDesc<uint4>() : cudaCreateChannelDesc<uint2>(),
      table.capacity() / cellBytes * cellBytes};
  const cudaTextureDesc plain{};
  COMD_CUDA(cudaCreateTextureObject, &handle, &resource, &plain, nullptr);
}

cudaTextureObject_t GpuPotential::textureOf(const void* numbers, std::size_t cellBytes) {
  const auto table = std::find_if(tables_.begin(), tables_.end(),
                                  [&](const auto& placed) { return placed.data() == numbers; });
  return textures_.try_emplace(numbers, *table, cellBytes).first->second.handle;
}

}  // namespace comd::cuda
