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

using SiteEvaluator =
    AnyOverlaid<NoSiteEnergy<double>, NoSiteEnergy<float>, Adp<ComdInterpolation>,
                Adp<LammpsInterpolation>, Adp<MixedInterpolation>, Meam<double>, Meam<float>>;

}  // namespace comd
