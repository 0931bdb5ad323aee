// MEAM does not give its pair function. It gives the energy of a reference structure at every
// spacing, and φ is whatever the embedding energy leaves of that.
#pragma once

#include "physics/meam_data.hpp"
#include "physics/meam_structures.hpp"

namespace comd {

/// Of the entry `a`.
MeamEmbedding embeddingOf(const MeamData& data, int a);

class MeamPairFunction {
 public:
  explicit MeamPairFunction(const MeamData& data);

  /// φ(r) in eV, for entries a ≤ b.
  double operator()(double r, int a, int b) const;

 private:
  const ReferenceStructure& structureOf(int a, int b) const { return structures_[pairIndex(a, b)]; }
  double roseEnergy(double r, int a, int b) const;
  double embeddingEnergy(double r, int a, int b, int site) const;
  double embeddingInC11(double r, int a, int b, int site) const;
  double ofNearest(double r, int a, int b) const;
  double lessOwnShells(double r, int a, int b) const;
  double withCore(double phi, double r, int a, int b) const;

  const MeamData& data_;
  std::vector<ReferenceStructure> structures_;
  std::vector<MeamEmbedding> embeddings_;
};

}  // namespace comd
