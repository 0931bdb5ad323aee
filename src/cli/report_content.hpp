// The keys and values of a report, which docs/output-files.md explains. Its rows are left empty.
#pragma once

#include <nlohmann/json.hpp>

#include "api/simulation.hpp"
#include "cli/options.hpp"
#include "cli/screen/findings.hpp"

namespace comd {

using Json = nlohmann::ordered_json;

Json contentOf(const Options& options, const Simulation& simulation, const Outcome& outcome,
               const std::vector<Location>& locations);
Json contentOf(const Options& options, const System& system, const Findings& findings);

}  // namespace comd
