// Judges the repeats that teams ran, and names the ranks and links behind the bad ones.
#pragma once

#include "cli/screen/findings.hpp"

namespace comd {

/// The ranks have been judged by what each did alone, and sorted into kinds. Each rank's rate
/// becomes the median of its teams that nothing else held back. Returns the fraction of
/// its peers' rate below which a team was slow, if any had a rate.
std::optional<double> judgeTeams(Findings& findings, const std::vector<int>& hostOf,
                                 std::optional<double> slowBelow);

}  // namespace comd
