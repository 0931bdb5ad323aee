#pragma once

namespace comd {

const char* version();

}  // namespace comd
