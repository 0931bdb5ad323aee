// The list of all site energies. Every kernel for them is compiled for each.
#pragma once

#include <variant>

#include "physics/adp.hpp"
#include "physics/meam.hpp"
#include "physics/pair_terms.hpp"

namespace comd {

template <class Formula>
struct Overlaid {
  using Real = typename Formula::Real;
  static constexpr int notesPerNeighbor = Formula::notesPerNeighbor;
  static_assert(notesPerNeighbor <= Workspace<Real>::mostNotesPerNeighbor);

  Formula formula;
  PairTerms<Real> pairTerms;

  template <class Around, class Forces>
  COMD_INLINE auto operator()(const Around& around, Forces& forces) const {
    auto site = formula(around, forces);
    pairTerms.addTo(site, around, forces);
    return site;
  }
};

template <class... Formulas>
using AnyOverlaid = std::variant<Overlaid<Formulas>...>;

/// A struct, so that code which only hands it on need not know the formulas.
struct SiteEvaluator {
  AnyOverlaid<NoSiteEnergy<double>, NoSiteEnergy<float>, Adp<ComdInterpolation>,
              Adp<LammpsInterpolation>, Adp<MixedInterpolation>, Meam<double>, Meam<float>>
      any;
};

}  // namespace comd
