// The energy of an atom of the reference structure is set to Rose's universal curve,
//
//   −Ec·(1 + x + d·x³)·exp(−x) = mean F + Σ over its bonds of ½ S·φ,   x = α·(r/r_e − 1),
//
// and that is solved for the φ of unlike nearest neighbours. Second neighbours (Lee and Baskes,
// Phys. Rev. B 62, 8564) add to the density, and bring in φ at a longer distance.
#include "physics/meam_pair_function.hpp"

#include "physics/pair_terms.hpp"
#include "physics/screening.hpp"

namespace comd {
namespace {

using Densities = std::array<double, 4>;

Densities atomicDensities(const MeamData& data, int a, double r) {
  Densities densities;
  for (int l = 0; l < 4; ++l) {
    densities[l] =
        data.entries[a].density *
        quickExponential(data.entries[a].beta[l] * (1 - r / data.referenceOf(a, a).distance));
  }
  return densities;
}

double screened(const MeamData::Limits& limits, double c) {
  return SmoothStep((c - limits.start()) * limits.inverseWidth()).value();
}

/// How many second neighbours count, once they are screened, around an atom of `own` on `site`.
double secondNeighbors(const MeamData& data, const ReferenceStructure& structure, int site, int own,
                       int other) {
  const ReferenceStructure::Shell& shell = structure.second;
  const bool isAmongItsOwn = structure.sites[site].like > 0;  // then half of the screeners are
  double count = shell.count;
  for (int k = 0; k < shell.screeners; ++k)
    count *= screened(data.limitsOf(own, own, isAmongItsOwn && k % 2 == 0 ? own : other), shell.c);
  return count;
}

double weighted(const ByOrder& t, const ByOrder& terms) {
  return t[0] * terms[0] + t[1] * terms[1] + t[2] * terms[2];
}

}  // namespace

MeamEmbedding embeddingOf(const MeamData& data, int a) {
  const MeamData::Entry& entry = data.entries[a];
  const MeamData::Reference& own = data.referenceOf(a, a);
  const ReferenceStructure structure = *referenceStructure(own.structure, own.angle);
  const int neighbors = structure.neighbors();
  MeamEmbedding embedding{
      entry.strength * own.energy, entry.t, entry.form, data.sharpness, data.isLinearBelowZero,
      entry.density * neighbors};
  ByOrder shape{};  // the forms of G up to 0 leave it out of the reference
  for (int l = 0; l < 3 && entry.form > 0; ++l)
    shape[l] = structure.sites[1].shape[l] / (neighbors * neighbors);
  if (data.mixesReference) {
    embedding.shape = shape;
  } else if (!data.hasPlainReference) {
    if (own.hasSecondNeighbors) {
      embedding.reference += secondNeighbors(data, structure, 0, a, a) *
                             atomicDensities(data, a, structure.second.ratio * own.distance)[0];
    }
    embedding.reference *= embedding.angularFactor(weighted(entry.t, shape)).value;
  }
  return embedding;
}

MeamPairFunction::MeamPairFunction(const MeamData& data) : data_(data) {
  for (const MeamData::Reference& reference : data.references)
    structures_.push_back(*referenceStructure(reference.structure, reference.angle));
  for (int a = 0; a < data.count(); ++a) embeddings_.push_back(embeddingOf(data, a));
}

double MeamPairFunction::operator()(double r, int a, int b) const {
  const MeamData::Reference& reference = data_.referenceOf(a, b);
  const std::string& name = reference.structure;
  if (!reference.hasSecondNeighbors) return withCore(ofNearest(r, a, b), r, a, b);
  if (name != "b1" && name != "b2" && name != "l12" && name != "dia")
    return withCore(lessOwnShells(r, a, b), r, a, b);

  // In these compounds, the second neighbours have the φ of the elements themselves.
  const ReferenceStructure& structure = structureOf(a, b);
  const double bonds = structure.sites[0].share * structure.sites[0].unlike;  // of a mean atom
  double phi = ofNearest(r, a, b);
  for (int site = 0; site < 2; ++site) {
    const int own = site == 0 ? a : b, other = a + b - own;
    const double second =
        structure.sites[site].share * secondNeighbors(data_, structure, site, own, other) / 2;
    phi -= second / bonds * lessOwnShells(structure.second.ratio * r, own, own);
  }
  return withCore(phi, r, a, b);
}

double MeamPairFunction::roseEnergy(double r, int a, int b) const {
  const MeamData::Reference& reference = data_.referenceOf(a, b);
  const double stretch = r / reference.distance, x = reference.stiffness * (stretch - 1);
  double cubic = x < 0 ? reference.repulsion : reference.attraction;
  if (data_.roseForm == 0) cubic /= stretch;
  if (data_.roseForm == 1) cubic = reference.repulsion / r - reference.attraction;
  return -reference.energy * (1 + x + cubic * x * x * x) * quickExponential(-x);
}

double MeamPairFunction::embeddingEnergy(double r, int a, int b, int site) const {
  const MeamData::Reference& reference = data_.referenceOf(a, b);
  if (reference.structure == "c11") return embeddingInC11(r, a, b, site);
  const ReferenceStructure& structure = structureOf(a, b);
  const auto& [share, unlike, like, shape] = structure.sites[site];
  const int own = site == 0 ? a : b, other = a + b - own;
  const Densities ofOwn = atomicDensities(data_, own, r),
                  ofOther = atomicDensities(data_, other, r);
  const ByOrder &ownT = data_.entries[own].t, &otherT = data_.entries[other].t;
  const double fromLike = like * ofOwn[0], fromUnlike = unlike * ofOther[0];
  const double nearest = fromLike + fromUnlike;
  double plain = nearest;
  if (reference.hasSecondNeighbors) {
    plain += secondNeighbors(data_, structure, site, own, other) *
             atomicDensities(data_, own, structure.second.ratio * r)[0];
  }

  // Like neighbours complete an even shell, so only the difference from them has moments.
  ByOrder t = ownT, squares{};
  for (int l = 0; l < 3; ++l) {
    if (data_.averaging != Averaging::none)
      t[l] = (fromLike * ownT[l] + fromUnlike * otherT[l]) / nearest;
    double excess = ofOther[l + 1] - (like > 0 ? ofOwn[l + 1] : 0), scale = 1;
    if (like > 0 && data_.averaging == Averaging::bySquares) {
      const double bottom = fromLike * ownT[l] * ownT[l] + fromUnlike * otherT[l] * otherT[l];
      excess = ofOther[l + 1] * otherT[l] - ofOwn[l + 1] * ownT[l];
      if (bottom > 0) scale = nearest / bottom;
    }
    if (plain >= 1e-14) squares[l] = shape[l] * scale * excess * excess / (plain * plain);
  }
  return embeddings_[own](plain, squares, t).energy;
}

/// For MoSi₂, LAMMPS has densities of their own, without a reference density or a G.
double MeamPairFunction::embeddingInC11(double r, int a, int b, int site) const {
  const bool siliconIsFirst = data_.referenceOf(a, a).structure == "dia";
  const int silicon = siliconIsFirst ? a : b, metal = a + b - silicon,
            own = site == 0 ? silicon : metal;
  const Densities s = atomicDensities(data_, silicon, r), m = atomicDensities(data_, metal, r);
  ByOrder t = data_.entries[silicon].t;
  for (int l = 0; l < 3 && data_.averaging != Averaging::none; ++l)
    t[l] = (s[0] * data_.entries[silicon].t[l] + m[0] * data_.entries[metal].t[l]) / (s[0] + m[0]);
  const auto square = [](double x) { return x * x; };
  const double squared = site == 0 ? square(5 * (s[0] + m[0])) +
                                         weighted(t, {square(m[1] - s[1]), square(m[2] + s[2]) / 6,
                                                      121.0 / 40 * square(m[3] - s[3])})
                                   : square(10 * s[0]) + 2.0 / 3 * t[1] * square(s[2]);
  return embeddings_[own].energyAt(std::sqrt(squared)).value;
}

/// As if second neighbours had no φ.
double MeamPairFunction::ofNearest(double r, int a, int b) const {  // NOLINT(misc-no-recursion)
  if (r == 0) return 0;
  const ReferenceStructure& structure = structureOf(a, b);
  const std::string& name = data_.referenceOf(a, b).structure;
  double rest = roseEnergy(r, a, b);
  for (int site = 0; site < 2; ++site)
    rest -= structure.sites[site].share * embeddingEnergy(r, a, b, site);
  const auto& [share, unlike, like, shape] = structure.sites[0];
  if (name == "l12") rest -= share * like / 2 * lessOwnShells(r, a, a);
  if (name == "c11") {
    const int silicon = data_.referenceOf(a, a).structure == "dia" ? a : b;
    rest -= share * like / 2 * ofNearest(r, silicon, silicon);
  }
  double phi = rest / (share * unlike);
  // A bent chain or molecule of two elements has like atoms two bonds apart. LAMMPS screens them as
  // if the angle were a right one.
  for (const int own : {a, b}) {
    if (a == b || !(name == "zig" || (name == "tri" && own == a))) continue;
    phi -= screened(data_.limitsOf(own, own, a + b - own), 1) / 2 *
           ofNearest(structure.second.ratio * r, own, own);
  }
  return phi;
}

/// Where second neighbours have the same φ, `ofNearest` is φ(r) + w·φ(ratio·r). A series inverts
/// that.
double MeamPairFunction::lessOwnShells(double r, int a, int b) const {  // NOLINT(misc-no-recursion)
  constexpr int terms = 10;                                             // as in LAMMPS
  const ReferenceStructure& structure = structureOf(a, b);
  const double w = secondNeighbors(data_, structure, 0, a, b) / structure.neighbors();
  double phi = 0, factor = 1;
  for (int n = 0; n <= terms && factor != 0; ++n, factor *= -w, r *= structure.second.ratio)
    phi += factor * ofNearest(r, a, b);
  return phi;
}

/// From x = −1 to −3, φ goes over into the repulsion of the nuclei.
double MeamPairFunction::withCore(double phi, double r, int a, int b) const {
  const MeamData::Reference& reference = data_.referenceOf(a, b);
  const double x = reference.stiffness * (r / reference.distance - 1);
  if (!reference.hasCore || x >= -1) return phi;
  ZblScreening screening;  // LAMMPS's MEAM rounds two constants otherwise than its zbl
  screening.weights[3] = 0.028171;
  constexpr double coulomb = 14.3997;  // e², in eV·Å
  const double first = data_.entries[a].charge, second = data_.entries[b].charge;
  const double core =
      coulomb * first * second *
      screening.overR(ZblScreening::inverseLength(first, second), Roots<double>{r, 1 / r})[0];
  const double kept = SmoothStep((x + 3) / 2).value();
  return kept > 0 ? kept * phi + (1 - kept) * core : core;
}

}  // namespace comd
