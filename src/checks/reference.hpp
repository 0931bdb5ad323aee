// The plain way to compute forces: one pair at a time, on the host, with full lists from a search
// that the caller supplies. It shares the formulas with the back ends, and nothing else.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "physics/atoms.hpp"
#include "physics/exact_sums.hpp"
#include "physics/potential.hpp"

namespace comd {

/// Σ over atoms and their neighbours of d⊗d·(dE/dr)/r, in eV, row by row. It counts each pair
/// twice.
struct VirialTensor {
  std::array<WideSum, 9> sums;

  void merge(const VirialTensor& other) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += other.sums[k];
  }
};

/// An image of an atom.
struct Neighbor {
  std::size_t atom;
  Vec3 shift;
};

/// Fills in at least all neighbours within the cutoff of an atom, and not the atom itself.
using NeighborSearch = std::function<void(std::size_t atom, std::vector<Neighbor>& neighbors)>;

/// Besides the forces and the energies.
struct PlainRequest {
  bool wide = false;  // see Ranges
  bool stress = false;
  bool tensor = false;  // pair potentials give it unasked
};

/// Takes the result for `targets[k]`, and the virial of its pairs.
using TakeResult = std::function<void(std::size_t k, const AtomResult&, const VirialTensor&)>;

/// For each of `targets`, which index `atoms`, in their order. Atoms with one id must be images of
/// one another.
void computePlainly(const Evaluator& evaluator, std::span<const AtomState> atoms,
                    std::span<const std::size_t> targets, const NeighborSearch& search,
                    const PlainRequest& request, const TakeResult& take);
/// Likewise. The tensor is then the atom's own stress.
void computePlainly(const SiteEvaluator& evaluator, std::span<const AtomState> atoms,
                    std::span<const std::size_t> targets, const NeighborSearch& search,
                    const PlainRequest& request, const TakeResult& take);

}  // namespace comd
