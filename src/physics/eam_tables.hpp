#pragma once

#include "physics/potential.hpp"

namespace comd {

/// Turns a file's arrays into the tables that `Eam` reads.
Evaluator makeEamEvaluator(const EamData& data, Convention convention, Precision precision,
                           bool wide, const TablePlacer& place);

/// The same tables, and any angular ones, for site energies.
SiteEvaluator makeAdpEvaluator(const EamData& data, Convention convention, Precision precision,
                               bool wide, const TablePlacer& place);

}  // namespace comd
