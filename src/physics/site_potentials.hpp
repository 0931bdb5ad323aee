// MEAM and pair terms as potentials.
#pragma once

#include "physics/meam_data.hpp"
#include "physics/potential.hpp"
#include "settings/pair_term.hpp"

namespace comd {

/// An element that `data` lacks takes no part in it.
Potential meamPotential(const MeamData& data, const std::vector<Element>& elements);

/// A potential in which these elements do not interact at all.
Potential emptyPotential(const std::vector<Element>& elements);

/// `potential` must be one of site energies. Terms for elements that it lacks are passed over.
/// Throws InputError.
Potential withPairTerms(Potential potential, const std::vector<PairTerm>& terms);

}  // namespace comd
