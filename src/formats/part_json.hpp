// Parts and selections as JSON, which is how Python describes them and checkpoints keep them.
// docs/checkpoints.md has the format. The readers throw InputError.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "parts/part.hpp"

namespace comd {

/// With its state under "state", if that is asked for.
nlohmann::ordered_json writtenPart(const Part& part, bool withState);
std::unique_ptr<Part> readPart(const nlohmann::ordered_json& json, bool withState);

// From and to text, without any state.
std::unique_ptr<Part> parsePart(const std::string& text);
Selection parseSelection(const std::string& text);
std::string describedPart(const Part& part);

}  // namespace comd
