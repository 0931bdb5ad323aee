// The part of a checkpoint's header that a fixed, upright and periodic box has no need of.
#pragma once

#include <nlohmann/json.hpp>

#include "formats/checkpoint_header.hpp"

namespace comd {

nlohmann::ordered_json encodeStage(const CheckpointHeader& header);
/// Into a header that has all the rest.
void decodeStage(const nlohmann::ordered_json& stage, CheckpointHeader& header);

}  // namespace comd
