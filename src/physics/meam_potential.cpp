// Turns MEAM's parameters into the tables that its formula reads.
#include <memory>

#include "physics/meam_pair_function.hpp"
#include "physics/site_evaluator.hpp"
#include "physics/site_potentials.hpp"
#include "physics/splines.hpp"
#include "support/hash.hpp"

namespace comd {
namespace {

/// In double, on the host, and in the layout of Meam.
class MeamTables {
 public:
  /// `places` has each species's entry, or −1.
  MeamTables(const MeamData& data, const std::vector<int>& places)
      : species_(static_cast<int>(places.size())),
        averaging_(data.averaging),
        cutoff_(data.cutoff),
        fade_(data.fade) {
    const MeamPairFunction phi(data);
    for (int i = 0; i < species_; ++i) {
      addElement(data, places[i]);
      for (int j = 0; j <= i; ++j) addPair(data, phi, places[i], places[j]);
      for (const int b : places) {
        for (const int third : places) addLimits(data, places[i], b, third);
      }
    }
  }

  double screeningReach() const { return cutoff_ * std::sqrt(stretch()); }

  std::uint64_t fingerprint() const {
    auto hash = static_cast<std::uint64_t>(averaging_);
    const auto add = [&](const Points& numbers) {
      for (const double number : numbers) hash = extendHash(hash, bitsOf(number));
    };
    for (const Points& numbers : {givers_, limits_, cubics_, Points{cutoff_, fade_}}) add(numbers);
    for (const auto& [scale, t, form, sharpness, isLinear, reference, shape] : embeddings_)
      add({scale, 1.0 * form, sharpness, isLinear ? 1.0 : 0.0, reference, shape[0], shape[1],
           shape[2]});
    return hash;
  }

  template <class Real>
  Overlaid<Meam<Real>> evaluator(const TablePlacer& place) const {
    const auto rounded = [&](const Points& numbers) {
      return placed(std::vector<Real>(numbers.begin(), numbers.end()), place);
    };
    const double shell =
        std::min(1.25 * longestBond_, cutoff_);  // bcc's second neighbours, not fcc's
    return {{rounded(givers_),
             placed(embeddings_, place),
             averaging_,
             {rounded(cubics_), species_ * (species_ + 1) / 2, points},
             Real(1 / step()),
             {rounded(limits_), species_, Real(largestC_), Real(stretch()), Real(cutoff_),
              Real(1 / fade_)},
             Real(shell * shell)}};
  }

 private:
  static constexpr int points = 1000;  // of LAMMPS's table, whose interpolation shows at 1e-6
  double step() const { return 1.1 * cutoff_ / points; }

  /// The farthest that an ellipse gets from either end of its bond, with room for rounding.
  double stretch() const {
    const double c = std::max(largestC_, 2.0);
    return 1.001 * c * c / (4 * (c - 1));
  }

  void addElement(const MeamData& data, int a) {
    embeddings_.push_back(a < 0 ? MeamEmbedding{} : embeddingOf(data, a));
    givers_.resize(givers_.size() + 12);
    if (a < 0) return;
    const MeamData::Entry& entry = data.entries[a];
    const auto record = givers_.end() - 12;
    for (int l = 0; l < 4; ++l) {
      const bool carriesT = l > 0 && averaging_ == Averaging::bySquares;
      record[l] = entry.density * (carriesT ? entry.t[l - 1] : 1);
      record[4 + l] = entry.beta[l];
      record[8 + l] = l == 0 ? 1 / data.referenceOf(a, a).distance : entry.t[l - 1];
    }
  }

  void addPair(const MeamData& data, const MeamPairFunction& phi, int a, int b) {
    Points values(points);
    if (a >= 0 && b >= 0) {
      for (int k = 0; k < points; ++k)
        values[k] = tamed(phi(k * step(), std::min(a, b), std::max(a, b)));
      longestBond_ = std::max(longestBond_, data.referenceOf(a, b).distance);
    }
    for (int k = 0; k < points; ++k)
      std::ranges::copy(cubicAt(values, k), std::back_inserter(cubics_));
  }

  void addLimits(const MeamData& data, int a, int b, int third) {
    const MeamData::Limits never{-2, -1};
    const MeamData::Limits& limits =
        std::min({a, b, third}) < 0 ? never : data.limitsOf(a, b, third);
    limits_.insert(limits_.end(), {limits.start(), limits.inverseWidth()});
    largestC_ = std::max(largestC_, limits.most);
  }

  int species_;
  Averaging averaging_;
  double cutoff_, fade_;
  double largestC_ = 0, longestBond_ = 0;
  Points givers_, limits_, cubics_;
  std::vector<MeamEmbedding> embeddings_;
};

}  // namespace

Potential meamPotential(const MeamData& data, const std::vector<Element>& elements) {
  std::vector<int> places;
  for (const Element& element : elements) {
    const auto isIt = [&](const MeamData::Entry& entry) {
      return entry.element.name == element.name;
    };
    const auto found = std::ranges::find_if(data.entries, isIt);
    places.push_back(found == data.entries.end() ? -1
                                                 : static_cast<int>(found - data.entries.begin()));
  }
  const auto tables = std::make_shared<const MeamTables>(data, places);
  Potential potential = emptyPotential(elements);
  potential.name = "MEAM";
  potential.cutoff = data.cutoff;
  potential.screeningReach = tables->screeningReach();
  potential.fingerprint = extendHash(potential.fingerprint, tables->fingerprint());
  potential.makeSiteEvaluator = [=](Precision precision,
                                    const TablePlacer& place) -> SiteEvaluator {
    if (precision == Precision::mixed) return {tables->evaluator<float>(place)};
    return {tables->evaluator<double>(place)};
  };
  return potential;
}

}  // namespace comd
